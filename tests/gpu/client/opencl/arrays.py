"""PyOpenCL's basic array operations, against NumPy's."""
import numpy as np
import pyopencl as cl
import pyopencl.array as arrays
import pyopencl.clmath

context = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(context)
a, b = np.random.default_rng(1).random((2, 100_000), dtype=np.float32)
x, y = arrays.to_device(queue, a), arrays.to_device(queue, b)

assert np.allclose((2 * x + y * x).get(), 2 * a + b * a)
assert np.allclose(cl.clmath.sin(x).get(), np.sin(a), atol=1e-6)
assert np.isclose(arrays.dot(x, y).get(), a @ b, rtol=1e-3)
assert arrays.max(x).get() == a.max()
assert np.array_equal(x[100:200].get(), a[100:200])
assert np.array_equal(arrays.arange(queue, 1000, dtype=np.int32).get(), np.arange(1000))
assert not arrays.zeros(queue, 1000, np.float32).get().any()
# Complex numbers come from a header that lies with PyOpenCL, on the PC.
z = (a + 1j * b).astype(np.complex64)
assert np.allclose((arrays.to_device(queue, z) * 1j).get(), z * 1j)
print("all agree on", context.devices[0].platform.name)
