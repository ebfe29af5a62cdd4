"""Networks and laws in JSON as people type them: plain numbers, dense rows and optional fields."""

import json
from collections.abc import Callable

from exactgen.formats import values
from exactgen.formats.files import Location, json_bytes, read_text
from exactgen.kernel.errors import BadInput
from exactgen.kernel.objects import Object
from exactgen.kernel.objects.histogram import Histogram
from exactgen.kernel.objects.network import Layer, Network
from exactgen.kernel.objects.points import Points
from exactgen.kernel.records import Json, Record, integer, sequence, unique_keys


def _layer(record: Record) -> Layer:
    with record:
        if "entries" not in record:
            bias = record.raw("bias") if "bias" in record else None
            return values.dense_layer(record.raw("weight"), bias, record.place)
        outputs, inputs = (integer(size, record.at("shape"), 1) for size in record.sequence("shape", 2))
        place = record.at("entries")
        triples = (sequence(entry, place, 3) for entry in record.sequence("entries"))
        entries = [(integer(i, place), integer(j, place), values.exact(x, place)) for i, j, x in triples]
        return Layer(inputs, entries, values.vector(record.sequence("bias", outputs), record.at("bias")))


def _network(record: Record) -> Network:
    return Network(map(_layer, record.records("layers")))


def _histogram(record: Record) -> Histogram:
    edges = values.edges(record.raw("edges")) if "edges" in record else None
    return Histogram(values.masses(record.raw("weights")), edges)


def _points(record: Record) -> Points:
    weights = values.masses(record.raw("weights")) if "weights" in record else None
    return Points(*values.coordinates(record.raw("points")), weights)


READERS: dict[str, Callable[[Record], Object]] = {"network": _network, "histogram": _histogram, "points": _points}


def read_json(path: Location) -> Object:
    try:
        data: Json = json.loads(read_text(path), object_pairs_hook=unique_keys, parse_float=str)
    except (ValueError, RecursionError) as error:
        raise BadInput(f"{path} is not valid JSON: {error}") from None
    if isinstance(data, dict) and "claims" in data:
        raise BadInput(f"{path} is a certificate, not a law or a network: give it to `exactgen verify`")
    with Record(data, str(path)) as record:
        return READERS[record.choice("kind", READERS)](record)


def network_bytes(network: Network) -> bytes:
    return json_bytes(network.to_json(str))
