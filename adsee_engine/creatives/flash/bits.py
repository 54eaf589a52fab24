"""Flash's packed values, read against a budget so that no file can keep a reader busy."""

from dataclasses import dataclass

from adsee_engine.limits import MAX_FLASH_STEPS

TWIPS = 20  # to a pixel

# x′ = a·x + c·y + e and y′ = b·x + d·y + f, as (a, b, c, d, e, f).
Matrix = tuple[float, ...]
IDENTITY: Matrix = (1, 0, 0, 1, 0, 0)
Colour = tuple[int, int, int, int]
Tint = tuple[float, ...]  # four factors for RGBA, then four amounts to add
NO_TINT: Tint = (1, 1, 1, 1, 0, 0, 0, 0)


class DamagedError(Exception):
    """The bytes do not follow the format."""


class OverBudgetError(Exception):
    """More work than any banner needs."""


@dataclass
class Budget:
    steps: float = MAX_FLASH_STEPS

    def spend(self, steps: float) -> None:
        self.steps -= steps
        if self.steps < 0:
            raise OverBudgetError


def within(outer: Matrix, inner: Matrix) -> Matrix:
    a, b, c, d, e, f = outer
    g, h, i, j, x, y = inner
    return (
        a * g + c * h,
        b * g + d * h,
        a * i + c * j,
        b * i + d * j,
        a * x + c * y + e,
        b * x + d * y + f,
    )


class Bits:
    """Whole bytes are little-endian and start on a byte; fields of bits are big-endian."""

    def __init__(self, data: memoryview, budget: Budget) -> None:
        self.data, self.budget, self.bit = data, budget, 0

    def at(self, offset: int) -> "Bits":
        """A second reader, from `offset` bytes past the next whole byte."""
        return Bits(self.data[(self.bit + 7) // 8 + offset :], self.budget)

    @property
    def bytes_left(self) -> int:
        return len(self.data) - (self.bit + 7) // 8

    def unsigned(self, count: int) -> int:
        self.budget.spend(1)
        start, self.bit = self.bit >> 3, self.bit + count
        end = (self.bit + 7) >> 3
        if end > len(self.data):
            raise DamagedError("a record ends early")
        return int.from_bytes(self.data[start:end]) >> (-self.bit & 7) & ((1 << count) - 1)

    def signed(self, count: int) -> int:
        value = self.unsigned(count)
        return value - (1 << count) if count and value >> (count - 1) else value

    def align(self) -> None:
        self.bit += -self.bit & 7

    def take(self, count: int) -> memoryview:
        self.budget.spend(1)
        if not 0 <= count <= self.bytes_left:
            raise DamagedError("a record ends early")
        start = (self.bit + 7) >> 3
        self.bit = 8 * (start + count)
        return self.data[start : start + count]

    def rest(self) -> bytes:
        return bytes(self.take(self.bytes_left))

    def number(self, size: int = 2, *, signed: bool = False) -> int:
        return int.from_bytes(self.take(size), "little", signed=signed)

    def string(self) -> bytes:
        return bytes(iter(lambda: self.number(1), 0))

    def colour(self, *, alpha: bool) -> Colour:
        red, green, blue = self.take(3)
        return red, green, blue, self.number(1) if alpha else 255

    def rectangle(self) -> tuple[int, ...]:
        """Left, right, top and bottom, in twips."""
        self.align()
        count = self.unsigned(5)
        return tuple(self.signed(count) for _ in range(4))

    def matrix(self) -> Matrix:
        self.align()
        a, d = self._pair(65536) if self.unsigned(1) else (1, 1)
        b, c = self._pair(65536) if self.unsigned(1) else (0, 0)
        return a, b, c, d, *self._pair(1)

    def tint(self) -> Tint:
        self.align()
        adds, multiplies, count = self.unsigned(1), self.unsigned(1), self.unsigned(4)
        factors = [self.signed(count) / 256 if multiplies else 1 for _ in range(4)]
        return *factors, *(self.signed(count) if adds else 0 for _ in range(4))

    def _pair(self, unit: int) -> tuple[float, float]:
        count = self.unsigned(5)
        return self.signed(count) / unit, self.signed(count) / unit
