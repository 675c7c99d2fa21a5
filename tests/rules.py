"""Random rules in whole numbers, as a field file and in NumPy. Every engine must match them exactly."""

import random
from dataclasses import dataclass

import numpy as np

MODULUS = 251


def shifted(plane, *offsets_and_boundary):
    """The value at (dx, dy) or (dx, dy, dz) from each cell."""
    *offsets, boundary = offsets_and_boundary
    for axis, offset in enumerate(reversed(offsets)):
        plane = plane.take(
            np.arange(plane.shape[axis]) + offset, axis, mode={"periodic": "wrap", "clamp": "clip"}[boundary]
        )
    return plane


@dataclass
class Term:
    text: str
    reads: list  # of (weight, name, offsets)


def spelt(offsets):
    return ", ".join(map(str, offsets))


class Rule:
    def __init__(self, seed, channels, inputs, lets, reach, axes=2):
        self.random, self.reach, self.axes = random.Random(seed), reach, axes
        self.channels = [f"c{i}" for i in range(channels)]
        self.inputs = [f"in{i}" for i in range(inputs)]
        self.helpers, self.lets = [], {}
        for i in range(lets):
            self.lets[f"s{i}"] = self.block(list(self.lets)[-1:])
        last = list(self.lets)[-1:]
        self.step = {name: self.block(last) for name in self.channels}
        self.shown, self.measured = self.block(last), self.block([])

    def term(self, name):
        reach, here = self.reach, (0,) * self.axes
        at, weight = [self.random.randint(-reach, reach) for _ in here], self.random.randint(1, 5)
        kind = self.random.choice(["at"] * 4 + ["bare", "lap", "cell", "loop"])
        if kind == "bare":
            return Term(f"sum += {weight} * {name};", [(weight, name, here)])
        if kind == "lap":
            sides = [(1, name, way * side) for side in np.eye(self.axes, dtype=int) for way in (-1, 1)]
            return Term(f"sum += LAP({name}) + {len(sides) + 1} * {name};", [*sides, (1, name, here)])
        if kind == "cell":
            helper = f"take{len(self.helpers)}"
            self.helpers.append(f"HELPER float {helper}(CELL cell) {{ return cell.{name}; }}")
            return Term(f"sum += {helper}(AT({spelt(at)}));", [(1, name, at)])
        if kind == "loop":
            return Term(
                f"for (int k = -{reach}; k <= {reach}; k++) sum += AT({spelt(at[:-1])}, k).{name};",
                [(1, name, [*at[:-1], k]) for k in range(-reach, reach + 1)],
            )
        return Term(f"sum += {weight} * AT({spelt(at)}).{name};", [(weight, name, at)])

    def block(self, needed):
        """Its terms, and the weights of x, y and step."""
        names = [*needed, *self.random.choices([*self.channels, *self.inputs, *self.lets], k=2)]
        return [self.term(name) for name in names], [self.random.choice([0, 0, 1, 3]) for _ in range(3)]

    def code(self, block):
        terms, (across, down, later) = block
        return f"float sum = {across} * x + {down} * {self.row} + {later} * step; " + " ".join(
            t.text for t in terms
        )

    def text(self):
        blocks = [f"LET({name}) {{ {self.code(b)} return wrap(sum); }}" for name, b in self.lets.items()]
        updates = " ".join(f"{{ {self.code(b)} next.{name} = wrap(sum); }}" for name, b in self.step.items())
        starts = [
            f"next.{name} = wrap({i + 3} * x + x * y + {i + self.axes - 2} * {self.row});"
            for i, name in enumerate(self.stored)
        ]
        blocks += [f"STEP {{ {updates} }}", f"INIT {{ {' '.join(starts)} }}"]
        blocks += [f"SHOW(shown) {{ {self.code(self.shown)} return wrap(sum); }}"]
        self.random.shuffle(blocks)
        return "\n".join(
            [
                f"DIMENSIONS({self.axes})",
                f"CHANNELS({', '.join(self.channels)})",
                *(f"INPUT({name})" for name in self.inputs),
                f"REACH({self.reach})",
                f"HELPER float wrap(float value) {{ return (int)value % {MODULUS}; }}",
                *self.helpers,
                *blocks,
                f"MEASURE(total, sum) {{ {self.code(self.measured)} return wrap(sum); }}",
                f"PROBE(corner, shown, width - 1, 0{', depth - 1' * (self.axes - 2)})",
            ]
        )

    @property
    def row(self):
        return "y" if self.axes == 2 else "(y + 7 * z)"

    @property
    def stored(self):
        return self.channels + self.inputs

    def run(self, size, boundary, steps):
        """The state, and the two measures."""
        *z, y, x = np.indices(size[::-1])
        row = y + 7 * sum(z)
        planes = {
            name: ((i + 3) * x + x * y + (i + self.axes - 2) * row) % MODULUS
            for i, name in enumerate(self.stored)
        }

        def value(block, step):
            terms, (across, down, later) = block
            reads = (read for term in terms for read in term.reads)
            total = sum(weight * shifted(planes[name], *at, boundary) for weight, name, at in reads)
            return (total + across * x + down * row + later * step) % MODULUS

        for step in range(steps + 1):
            for name, block in self.lets.items():
                planes[name] = value(block, step)
            if step < steps:
                planes.update({name: value(block, step) for name, block in self.step.items()})
        measures = [value(self.measured, steps).sum(), value(self.shown, steps)[..., 0, -1].flat[-1]]
        return np.stack([planes[name] for name in self.channels]), measures
