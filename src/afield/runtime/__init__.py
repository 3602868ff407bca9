"""What long work runs on: compiled kernels, threads, progress and safe writing."""
