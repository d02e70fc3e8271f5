package warproom;

/** The form in which a device's operations run. All three give the same results. */
public enum Backend {
    /** On one of the lab's NVIDIA GPUs, or its CPU device. Your own operations are CUDA. */
    CUDA,
    /** On any of the lab's OpenCL devices. Your own operations are OpenCL C. */
    OPENCL,
    /** On this PC's own cores, with no lab. It only sorts and multiplies, and is used only when asked for. */
    CPU
}
