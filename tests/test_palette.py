from itertools import combinations

import numpy as np

from suppmapp.palette import colours, label_colours


def channels(colour):
    return np.array(list(bytes.fromhex(colour[1:])))


def test_colours_do_not_recur_and_black_is_legible_on_them():
    many = colours(500)
    assert len(set(many)) == 500
    assert many[:9] == colours(9)
    assert min(np.abs(channels(a) - channels(b)).sum() for a, b in combinations(many[:26], 2)) > 40
    linear = np.array([(channels(one) / 255) ** 2.2 for one in many])
    assert ((linear @ [0.2126, 0.7152, 0.0722] + 0.05) / 0.05).min() > 4.5  # WCAG's contrast


def test_variants_share_a_colour_and_other_labels_do_not():
    alike = [["A", "A'", "A\u2032"], ["B"], ["b"], ["A2"], ["verse", "verse 2"], ["10"], ["11"]]
    found = label_colours(label for group in alike for label in group)
    assert all(len({found[label] for label in group}) == 1 for group in alike)
    assert len(set(found.values())) == len(alike)


def test_a_capital_has_the_same_colour_in_every_piece():
    assert label_colours(["intro", "C"])["C"] == label_colours("ABC")["C"]
