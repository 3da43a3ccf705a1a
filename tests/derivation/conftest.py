import pytest

from fitproof import Model

# One of each shape that the language allows and the catalogue lacks.
UNUSUAL = [
    Model("y = x + b"),
    Model("y = a*x + b", sigma="0.05"),
    Model("y = a*x + b", sigma="u/y"),
    Model("y = a*x + b", weights="x"),
    Model("y = a*x + b", weights="k", constants="k"),
    Model("y = a*(x - x0)**3 + b*(x - x0)**2 + c*(x - x0) + d", constants="x0"),
    Model("y = 2*b - a*x/3"),
    Model("1 = a*x + b*y"),
    Model("0 = a*x + b*y + c", constraints="a + b = 1"),
    Model("y = a*x + b*z + c", constraints=["a + b = 1", "a = 2*c"]),
    Model("y = a*x + b*z + c", constraints="a + b = 1", weights="w", penalty="k*(a - 1)**2 + b/L", constants="k L"),
    Model("y = a*x + b", constraints=["a = 1", "b = 2"]),
    Model("y = a*x + b", constraints="a = 1"),
    Model("y = a*x + b*x + c", penalty="a**2 + b**2"),
    Model("y = a*x + 0*b", constraints="b = 1"),
    Model("y - a*x = b", params="a b"),
    Model("y = a*sin(pi*x/70) + b*pi", outputs={"size": "abs(a)/log10(100)"}),
    Model("y = a*x/z + b*sqrt(x) + 9.81*t**2/2"),
    Model("S = n*i + E*lambda + D", params="n E D"),
    Model("処理数 = 傾き*人数 + 切片", params="傾き 切片"),
    Model("_y_ = x1*mu + x_1*μ + x₁*µ + lam*flow_rate_2 + lambda", params="x1 x_1 x₁ lam lambda"),
    Model("y = " + " + ".join(f"c{k}*x**{k}" for k in range(8)), constraints="c0 = 1"),
]


@pytest.fixture(params=UNUSUAL, ids=[f"{k}: {model.equation[:30]}" for k, model in enumerate(UNUSUAL)])
def unusual(request):
    """A model, and data on which it has a unique fit."""
    model = request.param
    data = {
        name: [(j * j * (k + 2) + 7 * j * k + k) % 53 + 1 for j in range(11)] for k, name in enumerate(model.variables)
    }
    return model, data | dict.fromkeys(model.constants, 2)
