// No profiler listens to the emulator.
#pragma once

inline int nvtxRangePushA(const char* /*message*/) { return 0; }
inline int nvtxRangePop() { return 0; }
