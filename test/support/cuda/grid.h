// Runs a grid on the CPU. Each thread is a coroutine that runs until its next barrier, and the
// threads take their turns in a shuffled order, so that a missing barrier gives wrong answers.
// There are no warps, no memory model and no meaningful times.
#pragma once

#include <ucontext.h>

#include <algorithm>
#include <functional>
#include <memory>
#include <random>
#include <vector>

#include "device.h"

uint3 threadIdx, blockIdx, blockDim, gridDim;

struct Thread {
  uint3 index;
  bool has_ended;
  ucontext_t context;
  char stack[64 << 10];
};

static ucontext_t scheduler;
static Thread* running;
static std::function<void()> body;

void __syncthreads() { swapcontext(&running->context, &scheduler); }

static void run_thread() {
  body();
  running->has_ended = true;
}

static unsigned volume(uint3 extent) { return extent.x * extent.y * extent.z; }

static uint3 place(unsigned rank, uint3 extent) {
  return {rank % extent.x, rank / extent.x % extent.y, rank / extent.x / extent.y};
}

static void run_block(Thread* threads) {
  static std::minstd_rand random;
  std::vector<Thread*> live;
  for (unsigned rank = 0; rank < volume(blockDim); rank++) {
    Thread& thread = threads[rank];
    thread.index = place(rank, blockDim);
    thread.has_ended = false;
    getcontext(&thread.context);
    thread.context.uc_stack = {thread.stack, 0, sizeof thread.stack};
    thread.context.uc_link = &scheduler;
    makecontext(&thread.context, run_thread, 0);
    live.push_back(&thread);
  }
  while (!live.empty()) {
    std::shuffle(live.begin(), live.end(), random);
    for (Thread* thread : live) {
      running = thread;
      threadIdx = thread->index;
      swapcontext(&scheduler, &thread->context);
    }
    std::erase_if(live, [](Thread* thread) { return thread->has_ended; });
  }
}

static void run_grid(uint3 grid, uint3 block, std::function<void()> kernel) {
  gridDim = grid;
  blockDim = block;
  body = kernel;
  const std::unique_ptr<Thread[]> threads(new Thread[volume(block)]);
  for (unsigned rank = 0; rank < volume(grid); rank++) {
    blockIdx = place(rank, grid);
    run_block(threads.get());
  }
}
