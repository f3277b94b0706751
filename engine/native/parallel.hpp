// Running independent tasks on several threads.
#pragma once

#include <algorithm>
#include <atomic>
#include <exception>
#include <thread>
#include <vector>

namespace bpelab {

// Calls work(task) for each task under `tasks`, on up to `threads` threads, of which the caller is one.
// If the system refuses a thread, the others do its share. The first error is thrown once all have stopped.
template <class Work>
void run_in_parallel(size_t tasks, size_t threads, Work work) {
    std::atomic<size_t> next{0};
    std::exception_ptr error;
    std::atomic<bool> has_failed{false};
    const auto serve = [&] {
        try {
            for (size_t task; (task = next++) < tasks;) work(task);
        } catch (...) {
            next = tasks;
            if (!has_failed.exchange(true)) error = std::current_exception();
        }
    };
    std::vector<std::thread> helpers;
    try {
        while (helpers.size() + 1 < std::min(threads, tasks)) helpers.emplace_back(serve);
    } catch (const std::exception&) {
    }
    serve();
    for (std::thread& helper : helpers) helper.join();
    if (error) std::rethrow_exception(error);
}

}  // namespace bpelab
