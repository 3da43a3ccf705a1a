"""C's two floating types, and arithmetic in pairs of either."""

from dataclasses import dataclass
from fractions import Fraction
from string import Template

import numpy as np

from fitproof.codegen.stepwise.printer import as_float
from fitproof.codegen.stepwise.record import Numerics


@dataclass(frozen=True, kw_only=True)
class RealType:
    """One floating type.

    Attributes:
        name: As C spells it.
        dtype: NumPy's name for it.
        suffix: Of its literals, and of its functions in libm.
        macro_prefix: Of its macros in float.h.
        arm_bit: The bit of `__ARM_FP` that says that the hardware has it.
        exact_methods: The values of FLT_EVAL_METHOD under which it is evaluated in no wider type.
        carries: Whether each sum keeps what its pair had no room for. A pair of floats needs that for many rows.
        kept_digits: The fewest that a fit with the status OK has.
        promised_digits: The most that a test program asks for.
        digits: What a file states of the digits that it keeps. tests/targets holds each statement to account.
    """

    name: str
    dtype: str
    suffix: str
    macro_prefix: str
    arm_bit: int
    exact_methods: tuple[int, ...]
    carries: bool
    kept_digits: int
    promised_digits: int
    digits: str

    @property
    def bits(self) -> int:
        """The length of its significand."""
        return int(np.finfo(self.dtype).nmant) + 1

    @property
    def largest_safe(self) -> float:
        """The largest number that can be split into halves for an exact product."""
        return float(np.finfo(self.dtype).max) / 2**self.bits

    @property
    def numerics(self) -> Numerics:
        """What pairs of it can do."""
        roundoff = Fraction(1, 2**self.bits)
        smallest = Fraction(2) ** int(np.finfo(self.dtype).minexp) / roundoff  # where a pair's low part underflows
        return Numerics(
            input_roundoff=roundoff,
            roundoff=4 * roundoff**2,
            smallest=smallest,
            refines=False,
            sums_drift=not self.carries,
            kept_digits=self.kept_digits,
            negligible_digits=int(np.finfo(self.dtype).precision),
            shift_word="first",
        )

    def rounded(self, value: Fraction) -> float:
        """Return the nearest number of this type, or refuse one beyond its range."""
        limits = np.finfo(self.dtype)
        return float(np.dtype(self.dtype).type(as_float(value, float(limits.tiny), float(limits.max))))

    def literal(self, value: float) -> str:
        """Write the nearest number of this type, in the fewest digits that name it."""
        return f"{np.dtype(self.dtype).type(value)!s}{self.suffix}"


REAL_TYPES = {
    "double": RealType(
        name="double",
        dtype="float64",
        suffix="",
        macro_prefix="DBL",
        arm_bit=8,
        exact_methods=(0, 1, 16),
        carries=False,
        kept_digits=8,
        promised_digits=13,
        digits="at least 13 on every row of `fitproof audit` for the line, weighted line, quadratic, cubic and plane",
    ),
    "float": RealType(
        name="float",
        dtype="float32",
        suffix="f",
        macro_prefix="FLT",
        arm_bit=4,
        exact_methods=(0, 16),
        carries=True,
        kept_digits=4,
        promised_digits=6,
        digits="at least 6 for the line on 12-bit readings, with up to a million rows",
    ),
}


_CONDITIONS = Template("""\
#if defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__) || defined(_M_FP_FAST) || \\
    (defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__)
#error "Compile this file without -ffast-math, which would discard the rounding errors that it keeps."
#endif
#if ${prefix}_MANT_DIG != $bits || (defined(FLT_EVAL_METHOD) && $other_method)
#error "This file needs $real to have $bits bits, also within an expression. On 32-bit x86 use -msse2 -mfpmath=sse."
#endif
#if defined(__clang__) && __clang_major__ >= 12
#pragma clang fp reassociate(off)
#endif
""")

# Knuth's sum and Dekker's product. Where the hardware can fuse, the compiler may do so anywhere, so there every
# product whose rounding matters is itself an fma.
_OPERATIONS = Template("""\
/* A pair is the sum hi + lo, which has twice the digits of a $real. */
typedef ${name}_pair pair;

#if defined(__GNUC__) && defined(__OPTIMIZE__) && !defined(__OPTIMIZE_SIZE__) && $vectors
#define PAIR_INLINE static inline __attribute__((always_inline, unused))
#elif defined(__GNUC__)
#define PAIR_INLINE static inline __attribute__((unused))
#else
#define PAIR_INLINE static inline
#endif

PAIR_INLINE pair pair_of($real hi, $real lo)
{
    pair result;
    result.hi = hi;
    result.lo = lo;
    return result;
}

PAIR_INLINE pair single($real value)
{
    return pair_of(value, 0);
}

PAIR_INLINE pair exact_sum($real a, $real b)
{
    const $real sum = a + b;
    const $real b_part = sum - a;
    return pair_of(sum, (a - (sum - b_part)) + (b - b_part));
}

/* The same, where a is the larger. */
PAIR_INLINE pair ordered_sum($real a, $real b)
{
    const $real sum = a + b;
    return pair_of(sum, b - (sum - a));
}

#if defined(__FP_FAST_FMA$F) || defined(FP_FAST_FMA$F) || defined(__FMA__) || defined(__FMA4__) || \\
    (defined(__ARM_FEATURE_FMA) && defined(__ARM_FP) && (__ARM_FP & $arm_bit)) || \\
    (defined(__riscv_flen) && __riscv_flen >= $width)
PAIR_INLINE pair exact_product($real a, $real b)
{
    const $real product = fma$f(a, b, 0);
    return pair_of(product, fma$f(a, b, -product));
}
#else
PAIR_INLINE pair halves($real value)
{
    const $real stretched = $splitter * value;
    const $real hi = stretched - (stretched - value);
    return pair_of(hi, value - hi);
}

PAIR_INLINE pair exact_product($real a, $real b)
{
    const pair u = halves(a);
    const pair v = halves(b);
    const $real product = a * b;
    return pair_of(product, ((u.hi * v.hi - product) + u.hi * v.lo + u.lo * v.hi) + u.lo * v.lo);
}
#endif

PAIR_INLINE pair neg(pair a)
{
    return pair_of(-a.hi, -a.lo);
}

PAIR_INLINE pair add(pair a, pair b)
{
    const pair sum = exact_sum(a.hi, b.hi);
    return ordered_sum(sum.hi, sum.lo + (a.lo + b.lo));
}

PAIR_INLINE pair sub(pair a, pair b)
{
    return add(a, neg(b));
}

PAIR_INLINE pair mul(pair a, pair b)
{
    const pair product = exact_product(a.hi, b.hi);
    return pair_of(product.hi, product.lo + (a.hi * b.lo + a.lo * b.hi));
}

PAIR_INLINE pair over(pair a, pair b)
{
    const $real quotient = a.hi / b.hi;
    const pair product = exact_product(b.hi, quotient);
    const $real rest = ((a.hi - product.hi) - product.lo) + (a.lo - quotient * b.lo);
    return pair_of(quotient, rest / b.hi);
}

PAIR_INLINE $real rounded(pair a)
{
    return a.hi + a.lo;
}
""")

_CARRYING = Template("""
/* Add to a running sum. What the pair has no room for is carried to the next addition, so errors do not pile up. */
PAIR_INLINE void accumulate(pair *total, $real *carry, pair value)
{
    const pair highs = exact_sum(total->hi, value.hi);
    const pair lows = exact_sum(total->lo, value.lo + *carry);
    const pair middle = exact_sum(highs.lo, lows.hi);
    *total = exact_sum(highs.hi, middle.hi);
    *carry = lows.lo + middle.lo;
}
""")

# The mean of the exponents gives a geometric mean to within a factor of 2, with no call to libm.
_TYPICAL_SIZES = Template("""
/* Note the exponent of a value that is not 0. The first million are enough, and cannot overflow the total. */
PAIR_INLINE void note_size(${name}_sizes *sizes, $real value)
{
    uint${width}_t bits;
    memcpy(&bits, &value, sizeof bits);
    if (value != 0 && sizes->count < 1000000) {
        const uint32_t exponent = (uint32_t)(bits << 1 >> $bits);
        if (sizes->count == 0 || exponent < sizes->smallest)
            sizes->smallest = exponent;
        if (exponent > sizes->largest)
            sizes->largest = exponent;
        sizes->total += exponent;
        sizes->count++;
    }
}

/* Return about the geometric mean of the values noted. It leaves out the largest, which may be a far point, and the
   smallest, which may be what rounding has left of a 0. */
PAIR_INLINE $real typical_size(${name}_sizes sizes)
{
    const uint32_t between = sizes.total - sizes.smallest - sizes.largest;
    const uint${width}_t exponent = sizes.count > 2 ? between / (sizes.count - 2) : sizes.smallest;
    const uint${width}_t bits = exponent << ($bits - 1);
    $real size;
    memcpy(&size, &bits, sizeof size);
    return size + ${prefix}_MIN;
}
""")

HAS_VECTORS = "(defined(__SSE2__) || defined(__aarch64__))"
PAIR_NAMES = (
    "pair pair_of single exact_sum ordered_sum exact_product halves neg add sub mul over rounded accumulate fma fmaf "
    "note_size typical_size memcpy uint32_t uint64_t"
)


def pair_arithmetic(name: str, real: RealType) -> str:
    """Return the part of a source file that is the same for every model."""
    places = {
        "name": name,
        "real": real.name,
        "f": real.suffix,
        "F": real.suffix.upper(),
        "prefix": real.macro_prefix,
        "bits": real.bits,
        "width": 8 * np.dtype(real.dtype).itemsize,
        "arm_bit": real.arm_bit,
        "splitter": real.literal(2 ** ((real.bits + 1) // 2) + 1),
        "other_method": " && ".join(f"FLT_EVAL_METHOD != {method}" for method in real.exact_methods),
        "vectors": HAS_VECTORS,
    }
    text = f"{_CONDITIONS.substitute(places)}\n{_OPERATIONS.substitute(places)}"
    if real.carries:
        text += _CARRYING.substitute(places)
    return text + _TYPICAL_SIZES.substitute(places)
