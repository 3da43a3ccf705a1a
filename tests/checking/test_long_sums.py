"""The short cuts of the check on data give what the plain operations do."""

import numpy as np
from flint import fmpq, fmpq_mat

from fitproof import Model
from fitproof.checking.on_data import OnData

DATA = OnData.made_up(Model("y = a*x + b"), ["a", "b"])


def test_many_columns_and_numbers_add_up_row_by_row():
    columns = [np.array([fmpq(row + 1, term + 2) for row in range(DATA.points)], object) for term in range(20)]
    terms = [fmpq(1, 3), *columns, fmpq(-5, 7)]
    assert DATA.added(terms).tolist() == sum(terms).tolist()


def test_matrices_keep_their_order_on_the_way_to_a_vector():
    first, second, vector = fmpq_mat([[1, 2], [3, 4]]), fmpq_mat([[0, 1], [5, 7]]), fmpq_mat([[2], [3]])
    assert DATA.multiplied([fmpq(1, 2), first, second, vector]) == first * second * vector / 2


def test_each_matrix_has_its_own_inverse():
    first, second = fmpq_mat([[1, 2], [3, 4]]), fmpq_mat([[1, 2], [3, 5]])
    assert [DATA.inverse(matrix) for matrix in (first, second, first)] == [first.inv(), second.inv(), first.inv()]
