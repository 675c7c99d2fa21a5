"""Random rules in whole numbers, as a field file and in NumPy. Every engine must match them exactly."""

import random
from dataclasses import dataclass

import numpy as np

MODULUS = 251


def shifted(plane, dx, dy, boundary):
    fold = {"periodic": "wrap", "clamp": "clip"}[boundary]
    rows, columns = (np.arange(n) + d for n, d in zip(plane.shape, (dy, dx)))
    return plane.take(rows, 0, mode=fold).take(columns, 1, mode=fold)


@dataclass
class Term:
    text: str
    reads: list  # of (weight, name, dx, dy)


class Rule:
    def __init__(self, seed, channels, inputs, lets, reach):
        self.random, self.reach = random.Random(seed), reach
        self.channels = [f"c{i}" for i in range(channels)]
        self.inputs = [f"in{i}" for i in range(inputs)]
        self.helpers, self.lets = [], {}
        for i in range(lets):
            self.lets[f"s{i}"] = self.block(list(self.lets)[-1:])
        last = list(self.lets)[-1:]
        self.step = {name: self.block(last) for name in self.channels}
        self.shown, self.measured = self.block(last), self.block([])

    def offset(self):
        return self.random.randint(-self.reach, self.reach)

    def term(self, name):
        dx, dy, weight, reach = self.offset(), self.offset(), self.random.randint(1, 5), self.reach
        kind = self.random.choice(["at"] * 4 + ["bare", "lap", "cell", "loop"])
        if kind == "bare":
            return Term(f"sum += {weight} * {name};", [(weight, name, 0, 0)])
        if kind == "lap":
            sides = [(1, name, i, j) for i, j in [(-1, 0), (1, 0), (0, -1), (0, 1)]]
            return Term(f"sum += LAP({name}) + 5 * {name};", [*sides, (1, name, 0, 0)])
        if kind == "cell":
            helper = f"take{len(self.helpers)}"
            self.helpers.append(f"HELPER float {helper}(CELL cell) {{ return cell.{name}; }}")
            return Term(f"sum += {helper}(AT({dx}, {dy}));", [(1, name, dx, dy)])
        if kind == "loop":
            return Term(
                f"for (int k = -{reach}; k <= {reach}; k++) sum += AT({dx}, k).{name};",
                [(1, name, dx, k) for k in range(-reach, reach + 1)],
            )
        return Term(f"sum += {weight} * AT({dx}, {dy}).{name};", [(weight, name, dx, dy)])

    def block(self, needed):
        """Its terms, and the weights of x, y and step."""
        names = [*needed, *self.random.choices([*self.channels, *self.inputs, *self.lets], k=2)]
        return [self.term(name) for name in names], [self.random.choice([0, 0, 1, 3]) for _ in range(3)]

    @staticmethod
    def code(block):
        terms, (across, down, later) = block
        return f"float sum = {across} * x + {down} * y + {later} * step; " + " ".join(t.text for t in terms)

    def text(self):
        blocks = [f"LET({name}) {{ {self.code(b)} return wrap(sum); }}" for name, b in self.lets.items()]
        updates = " ".join(f"{{ {self.code(b)} next.{name} = wrap(sum); }}" for name, b in self.step.items())
        starts = [f"next.{name} = wrap({i + 3} * x + x * y + {i} * y);" for i, name in enumerate(self.stored)]
        blocks += [f"STEP {{ {updates} }}", f"INIT {{ {' '.join(starts)} }}"]
        blocks += [f"SHOW(shown) {{ {self.code(self.shown)} return wrap(sum); }}"]
        self.random.shuffle(blocks)
        return "\n".join(
            [
                f"CHANNELS({', '.join(self.channels)})",
                *(f"INPUT({name})" for name in self.inputs),
                f"REACH({self.reach})",
                f"HELPER float wrap(float value) {{ return (int)value % {MODULUS}; }}",
                *self.helpers,
                *blocks,
                f"MEASURE(total, sum) {{ {self.code(self.measured)} return wrap(sum); }}",
                "PROBE(corner, shown, width - 1, 0)",
            ]
        )

    @property
    def stored(self):
        return self.channels + self.inputs

    def run(self, width, height, boundary, steps):
        """The state, and the two measures."""
        y, x = np.indices((height, width))
        planes = {name: ((i + 3) * x + x * y + i * y) % MODULUS for i, name in enumerate(self.stored)}

        def value(block, step):
            terms, (across, down, later) = block
            reads = (read for term in terms for read in term.reads)
            total = sum(weight * shifted(planes[name], dx, dy, boundary) for weight, name, dx, dy in reads)
            return (total + across * x + down * y + later * step) % MODULUS

        for step in range(steps + 1):
            for name, block in self.lets.items():
                planes[name] = value(block, step)
            if step < steps:
                planes.update({name: value(block, step) for name, block in self.step.items()})
        measures = [value(self.measured, steps).sum(), value(self.shown, steps)[0, -1]]
        return np.stack([planes[name] for name in self.channels]), measures
