// Ends in whichever way its first argument names, after using the device.

#include <cstdio>
#include <cstdlib>
#include <string>

#include <signal.h>
#include <unistd.h>

__global__ void store(int* where, int value) {
    *where = value;
}

int main(int argc, char** argv) {
    const std::string mode = argc > 1 ? argv[1] : "";
    if (mode == "no-device") {
        return 7;
    }

    int* on_device = nullptr;
    int value = 0;
    cudaMalloc(&on_device, sizeof value);
    store<<<1, 1>>>(mode == "fault" ? nullptr : on_device, 42);
    const cudaError_t error = cudaMemcpy(&value, on_device, sizeof value, cudaMemcpyDeviceToHost);
    std::printf("%s %d\n", cudaGetErrorName(error), value);
    std::fflush(stdout);

    if (mode == "exit") {
        return std::atoi(argv[2]);
    }
    if (mode == "crash") {
        raise(SIGSEGV);
    }
    if (mode == "echo") {
        for (int next = 0; (next = std::getchar()) != EOF;) {
            std::putchar(next);
        }
        std::printf("%s\n",
                    cudaGetErrorName(cudaMemcpy(&value, on_device, sizeof value, cudaMemcpyDeviceToHost)));
    }
    if (mode == "hang") {
        // A child that ignores polite requests must be ended too.
        if (fork() == 0) {
            signal(SIGTERM, SIG_IGN);
            signal(SIGINT, SIG_IGN);
            std::printf("%d\n", getpid());
            std::fflush(stdout);
        }
        sleep(600);
    }
    return 0;
}
