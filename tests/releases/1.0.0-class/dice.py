from reroll import proportion, result


@result
def ones(rng, sides, rolls):
    return proportion(rng.integers(sides, size=rolls) == 0, exact=1 / sides)
