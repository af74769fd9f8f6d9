"""The doors to C: `_engine` for the CPU and, in a build with CUDA, `_cuda_engine`."""
