"""Networks and laws in JSON as people type them: plain numbers, dense rows and optional fields."""

import json
from collections.abc import Callable

from exactgen.formats import values
from exactgen.formats.counts import counts_of_array, histogram
from exactgen.formats.files import Location, json_bytes, read_text
from exactgen.formats.origins import NOISE, UNKNOWN, foreign, marks
from exactgen.kernel.errors import BadInput
from exactgen.kernel.laws.points import Points
from exactgen.kernel.laws.pushforward import Pushforward
from exactgen.kernel.limits import MAX_DIMENSION
from exactgen.kernel.networks.network import ROUNDINGS, Layer, Network, read_activations
from exactgen.kernel.networks.noise import read_noise
from exactgen.kernel.networks.squashing import FUNCTIONS, Squash
from exactgen.kernel.objects import Object
from exactgen.kernel.records import Json, Record, integer, sequence, unique_keys


def _layer(record: Record) -> Layer:
    with record:
        if "activation" in record:
            record.raw("activation")
        if "entries" not in record:
            bias = record.raw("bias") if "bias" in record else None
            return values.dense_layer(record.raw("weight"), bias, record.place)
        outputs, inputs = (integer(size, record.at("shape"), 1) for size in record.sequence("shape", 2))
        place = record.at("entries")
        triples = (sequence(entry, place, 3) for entry in record.sequence("entries"))
        entries = [(integer(i, place), integer(j, place), values.exact(x, place)) for i, j, x in triples]
        return Layer(inputs, entries, values.vector(record.sequence("bias", outputs), record.at("bias")))


def _squash(record: Record, outputs: int) -> Squash:
    with record:
        scale, shift = (
            tuple(values.vector(record.sequence(key, outputs) if key in record else [usual] * outputs, record.at(key)))
            for key, usual in (("scale", 1), ("shift", 0))
        )
        return Squash(record.choice("function", FUNCTIONS), scale, shift)


def _network(record: Record) -> Network:
    layers = list(map(_layer, records := record.records("layers")))
    squash = _squash(record.record("squash"), layers[-1].outputs) if layers and "squash" in record else None
    rounded = record.choice("rounded", ROUNDINGS) if "rounded" in record else None
    network = Network(layers, squash, rounded, read_activations(records, layers))
    return foreign(network, NOISE in record and record.choice(NOISE, [UNKNOWN]) == UNKNOWN)


def _histogram(record: Record) -> Object:
    edges, density = (record.raw(key) if key in record else None for key in ("edges", "density"))
    return histogram(counts_of_array(values.array(record.raw("weights"), "the masses")), edges, density).found


def _points(record: Record) -> Points:
    weights = values.masses(record.raw("weights")) if "weights" in record else None
    return Points(*values.coordinates(record.raw("points")), weights)


def _pushforward(record: Record) -> Pushforward:
    """The file that `push` writes. Its pieces are for other readers; the law is always computed again."""
    if "pieces" in record:
        record.raw("pieces")
    with record.record("network") as inner:
        inner.choice("kind", ["network"])
        network = _network(inner)
    return Pushforward(network, [read_noise(entry, record.at("latent")) for entry in record.sequence("latent")])


def _density(record: Record) -> Object:
    from exactgen.formats.formulas import read_density

    dimension = record.integer("dimension", 1, MAX_DIMENSION) if "dimension" in record else None
    return read_density(record.text("formula"), dimension, record.raw("box") if "box" in record else None)


def _normal(record: Record) -> Object:
    from exactgen.formats.targets import normal

    return normal(record.raw("mean"), *(record.raw(key) if key in record else None for key in ("sd", "covariance")))


def _family(record: Record) -> Object:
    from exactgen.kernel.laws.family import FAMILIES, Family

    name = record.choice("name", FAMILIES)
    shapes = [values.exact(record.raw(key), record.at(key)) for key in FAMILIES[name].shapes]
    given = {key: values.exact(record.raw(key), record.at(key)) for key in ("loc", "scale") if key in record}
    return Family(name, shapes, **given)


def _mixture(record: Record) -> Object:
    from exactgen.formats.targets import mixture

    return mixture(list(map(_object, record.records("laws"))), record.raw("weights") if "weights" in record else None)


READERS: dict[str, Callable[[Record], Object]] = {
    "network": _network,
    "histogram": _histogram,
    "points": _points,
    "density": _density,
    "pushforward": _pushforward,
    "normal": _normal,
    "family": _family,
    "mixture": _mixture,
}


def _object(record: Record) -> Object:
    with record:
        return READERS[record.choice("kind", READERS)](record)


def read_json(path: Location) -> Object:
    try:
        data: Json = json.loads(read_text(path), object_pairs_hook=unique_keys, parse_float=str)
    except (ValueError, RecursionError) as error:
        raise BadInput(f"{path} is not valid JSON: {error}") from None
    if isinstance(data, dict) and "claims" in data:
        raise BadInput(f"{path} is a certificate, not a law or a network: give it to `exactgen verify`")
    if not isinstance(data, dict) or "kind" not in data:
        raise BadInput(f'{path} must be an object with a "kind": {", ".join(READERS)}')
    return _object(Record(data, str(path)))


def network_bytes(network: Network) -> bytes:
    return json_bytes(network.to_json(str) | marks(network))
