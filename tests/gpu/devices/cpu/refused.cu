// For cpu_programs_test: nothing here can run on the CPU device. Each "refused:" comment gives words that the
// compiler must say of that line, and it must complain of no other.

__device__ int defined_nowhere(int value);

__device__ void count_event() {
    asm volatile("pmevent 1;"); // refused: inline PTX 'pmevent'
}

__device__ void never_called() {
    asm volatile("pmevent 2;");
}

__global__ void greedy(int* out) { // refused: 80000 bytes of __shared__ variables
    __shared__ int values[20000];
    *out = values[*out];
}

__global__ void unsupported(float* out, cudaTextureObject_t texture) {
    count_event();
    out[0] = tex2DLod<float>(texture, 1, 2, 0);  // refused: tex2DLod
    out[1] = __pm0();                            // refused: intrinsic llvm.nvvm.read.ptx.sreg.pm0
    out[2] = defined_nowhere(1);                 // refused: defined_nowhere(int) is not defined
    asm("mov.u32 %0, %%gridid;" : "=f"(out[3])); // refused: %gridid
    if (int never = 0; never != 0) {
        asm volatile("pmevent 3;");
    }
}

int main() {}
