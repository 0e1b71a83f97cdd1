package dev.freshet.bench.compare;

/**
 * The cost of one run. Bytes are those that passed through read and write calls, cached or not.
 *
 * @param peakBytes the peak resident sizes of all the engine's processes, summed
 * @param driverPeakBytes that of its first process alone
 */
record Sample(
    double wallMillis,
    double cpuMillis,
    long bytesRead,
    long bytesWritten,
    long rowsWritten,
    long peakBytes,
    long driverPeakBytes) {}
