import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.sparse import csr_array

from hedgerow.loaders.linking.sparse import row_dots, strongest

matrices = arrays(float, (5, 7), elements=st.integers(0, 4))


@given(matrices, st.integers(0, 8))
def test_strongest_keeps_each_rows_largest_and_the_earlier_of_equals(dense, count):
    expected = dense.copy()
    np.put_along_axis(expected, np.argsort(-dense, kind="stable")[:, count:], 0, axis=1)
    assert np.array_equal(strongest(csr_array(dense), count).toarray(), expected)


@given(matrices, matrices, arrays(int, (2, 9), elements=st.integers(0, 4)))
def test_row_dots_equal_the_dense_product(left, right, pairs):
    found = row_dots(csr_array(left), csr_array(right), *pairs)
    assert np.array_equal(found, (left @ right.T)[*pairs])
