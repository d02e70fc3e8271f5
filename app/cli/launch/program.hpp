#pragma once

#include "app/cli/launch/slot_request.hpp"
#include "core/protocol/data_path.hpp"
#include "core/protocol/secret.hpp"

#include <list>

namespace warproom::cli {

/// One program's connection to its launcher.
struct Program {
    /// Of `--gpus`. Each is a run of its own.
    struct Further {
        Socket socket;
        Admission admission;
        Socket trace;
        RunReport report;
        std::jthread thread;
    };

    Socket socket;
    pid_t id = 0;
    std::string name;
    std::string key = random_secret();
    std::optional<SlotRequest> request;
    std::optional<RunId> run;
    bool is_admitted = false;
    Admission admission;
    Socket trace;     ///< only to own the descriptor
    RunReport report; ///< the last from its library, or our refusal
    std::list<Further> further;
    std::atomic<bool> outlives_us = false;
    std::atomic<bool> served = false;
    std::jthread thread;

    /// For a program with several builds: tells it which to become, and waits for that to ask in its turn.
    void await_build();
    /// Sends the reply, and takes reports until the connection closes, which throws Failure.
    void follow(const AdmissionReply& reply);
    /// After that, once the further devices' last reports have been read.
    void stop_following();
    /// That of the first device, unless another's is why the program ended.
    Outcome outcome() const;
};

} // namespace warproom::cli
