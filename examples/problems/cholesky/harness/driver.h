// The CUDA driver's functions, found when the program starts. The set-up has no driver to link
// against, and not every toolkit has a stub of one.
#pragma once

#include <cuda.h>
#include <dlfcn.h>

#include "exchange.h"

namespace driver {

inline void* find(const char* name) {
  static void* library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_GLOBAL);
  if (!library) fail("there is no CUDA driver: %s", dlerror());
  void* function = dlsym(library, name);
  if (!function) fail("the CUDA driver is older than the toolkit: it has no %s", name);
  return function;
}

// cuda.h renames some functions to their current versions, and QUOTE sees the name after that.
#define QUOTE(name) #name
#define IMPORT(name) inline const auto name = reinterpret_cast<decltype(&::name)>(find(QUOTE(name)))

IMPORT(cuCtxSetCurrent);
IMPORT(cuCtxSetLimit);
IMPORT(cuCtxSynchronize);
IMPORT(cuDeviceGet);
IMPORT(cuDeviceGetAttribute);
IMPORT(cuDevicePrimaryCtxRetain);
IMPORT(cuEventCreate);
IMPORT(cuEventElapsedTime);
IMPORT(cuEventRecord);
IMPORT(cuFuncGetAttribute);
IMPORT(cuFuncSetAttribute);
IMPORT(cuGetErrorName);
IMPORT(cuInit);
IMPORT(cuLaunchKernel);
IMPORT(cuMemAlloc);
IMPORT(cuMemcpyDtoH);
IMPORT(cuMemcpyHtoD);
IMPORT(cuMemsetD8);
IMPORT(cuMemsetD8Async);
IMPORT(cuModuleGetFunction);
IMPORT(cuModuleLoad);

}  // namespace driver
