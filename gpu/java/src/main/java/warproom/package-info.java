/**
 * Sorts, multiplies matrices and runs your own kernels on the devices of a Warproom lab.
 *
 * <pre>{@code
 * try (Device device = Device.best()) {
 *     device.sort(numbers);
 * }
 * }</pre>
 *
 * <p>Begin at {@link warproom.Device}. A wrong argument throws {@link IllegalArgumentException} or {@link
 * NullPointerException} and changes nothing. Using what has been closed throws {@link IllegalStateException}.
 * Whatever else fails throws {@link warproom.WarproomException}.
 */
package warproom;
