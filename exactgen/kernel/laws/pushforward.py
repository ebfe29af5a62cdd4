"""The law of a network's output when its inputs are independent noise."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial

from exactgen.kernel.arithmetic.numbers import ZERO, Enclosure
from exactgen.kernel.geometry.segments import maximal
from exactgen.kernel.laws import averages
from exactgen.kernel.laws.boxes import output_mass
from exactgen.kernel.limits import spend
from exactgen.kernel.networks.network import Network
from exactgen.kernel.networks.noise import all_described, noise_to_json, read_noise
from exactgen.kernel.networks.outputs import Output
from exactgen.kernel.networks.squashing import Squash
from exactgen.kernel.objects import Bounds, Known, Law, Means, Object, Views, expect, named
from exactgen.kernel.records import Json, Record
from exactgen.kernel.views import (
    BoxMasses,
    Covariances,
    Curve,
    Enveloped,
    Polygons,
    Recipe,
    Segments,
    Simplices,
    Singular,
    Squashed,
)


class Pushforward(Output, Law):
    def views(self) -> Views:
        views: Views = {Recipe: self._recipe, **self.guided(Record({}, "a network's law"))}
        views[Enveloped] = lambda: self._enveloped
        if self.has_regions:
            views[BoxMasses] = lambda: BoxMasses(partial(output_mass, self))
        if squash := self.network.squash:
            views[Squashed] = lambda: Squashed(self.core, squash)
        if squash or self.is_piecewise_affine:
            views[Bounds] = lambda: Bounds(self.bounding_box())
        if len(self.free) < self.dimension:  # a Lipschitz image of fewer dimensions has no volume
            views[Singular] = Singular
        if self.is_piecewise_affine:
            views[Simplices] = lambda: Simplices(self.simplices)
        if self.is_piecewise_affine and len(self.free) == self.dimension == 2:
            views[Polygons] = lambda: Polygons(part.patch(self.volume) for part in self.regions if part.rank == 2)
        if self.is_curve:
            views[Curve] = lambda: Curve(self.strands)
            views[Segments] = lambda: Segments(maximal(self.simplices))
        return views

    def guided(self, witness: Record) -> Views:
        if not self.has_regions:
            return {}
        squash = self.network.squash
        return {
            Means: lambda: Means(self._squashed_means(squash, witness) if squash else self._means),
            Covariances: lambda: Covariances(partial(self._covariance, witness)),
        }

    def _recipe(self) -> Recipe:
        layers = self.network.affine_maps
        spend(sum(len(layer.entries) + layer.outputs for layer in layers))
        functions = self.network.squash, self.network.activations if self.network.smooth else None
        return Recipe("pushforward", (self.latent, functions, [(one.entries, one.bias) for one in layers]))

    @cached_property
    def _means(self) -> Sequence[Enclosure]:
        if self.is_piecewise_affine:
            return averages.means(self)
        from exactgen.kernel.laws.smooth_averages import normal_moment

        return [normal_moment(self, (axis,)) for axis in range(self.dimension)]

    def _squashed_means(self, squash: Squash, witness: Record) -> Sequence[Enclosure]:
        from exactgen.kernel.laws.smooth_averages import squashed_means

        return squashed_means(self, squash, witness)

    def _covariance(self, witness: Record, a: int, b: int) -> Enclosure:
        if self.is_piecewise_affine:
            found = averages.centred(averages.product(self, a, b), self._means[a], self._means[b])
        else:
            from exactgen.kernel.laws.smooth_averages import normal_moment, squashed_covariance

            if squash := self.network.squash:
                found = squashed_covariance(self, squash, a, b, witness)
            else:
                found = averages.centred(normal_moment(self, (a, b)), self._means[a], self._means[b])
        return Enclosure(max(found.lower, ZERO), found.upper) if a == b else found

    @cached_property
    def _enveloped(self) -> Enveloped:
        from exactgen.kernel.networks.envelopes import NetworkCubes

        return Enveloped(NetworkCubes(self))

    def describe(self) -> str:
        return f"the law of {self.network.describe()}, fed {all_described(self.latent)}"

    def to_json(self, name_of: Callable[[Object], str]) -> dict[str, Json]:
        latent = list(map(noise_to_json, self.latent))
        return {"kind": "pushforward", "network": name_of(self.network), "latent": latent}


def read(record: Record, known: Known) -> Pushforward:
    place = record.at("network")
    network = expect(named(record.raw("network"), known, place), Network, place)
    return Pushforward(network, [read_noise(entry, record.at("latent")) for entry in record.sequence("latent")])
