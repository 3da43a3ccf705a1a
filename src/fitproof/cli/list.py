"""`fitproof list`."""


def list() -> None:
    """Show the catalogue of models, and the example data sets."""
    from fitproof.model.catalogue import CATALOGUE, FAMILIES
    from fitproof.model.examples import EXAMPLES
    from fitproof.rendering.columns import aligned

    models = []
    for name, entry in CATALOGUE.items():
        extras = [
            f"{key} {value if isinstance(value, str) else ', '.join(value)}"
            for key, value in entry.options.items()
            if key not in ("equation", "params")
        ]
        models.append([name, "; ".join([entry.options["equation"], *extras])])
    for family, equation in {"poly": "y = c0 + c1*x + c2*x**2 + ...", "linear": "y = c0 + c1*x1 + c2*x2 + ..."}.items():
        models.append([f"{family}{FAMILIES[family][0]} ... {family}{FAMILIES[family][-1]}", equation])

    examples = []
    for name, example in EXAMPLES.items():
        users = [model for model, entry in CATALOGUE.items() if name in entry.examples]
        rows = len(next(iter(example.data.values())))
        examples.append([f"example:{name}", ", ".join(users), ", ".join(example.data), str(rows), example.title])

    print(aligned([["MODEL", "EQUATION"], *models]))
    print()
    print(aligned([["DATA", "FOR", "COLUMNS", "ROWS", "TITLE"], *examples]))
    print("\nTry: fitproof derive line, or fitproof fit line example:staffing")
