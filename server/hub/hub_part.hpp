#pragma once

// A part of the hub that stands on the lab's core, and brings its own routes.

#include "server/hub/caller.hpp"
#include "server/hub/https_server.hpp"

namespace warproom {

class Admissions;
class Assignments;
class Errands;
class Fleet;
class Machines;
class Pools;
class Room;
class RunBook;

/// The least that a caller must be. An admin may do all that an instructor may, and an instructor all that a
/// student may.
enum class Least { nobody, token_holder, machine, errand, student, instructor, admin };

struct PartRoute {
    std::string_view pattern;
    Least least;
    /// May throw Failure, or say that the answer `comes_later`.
    std::function<Answer(const api::HttpRequest&, const Caller&, const AnswerLater&)> serve;
};

/// For a request that `handler.handle(request, caller)` answers at once.
template <class Request, class Handler>
PartRoute route_to(Handler& handler, Least least) {
    return {Request::route, least,
            [&handler](const api::HttpRequest& http, const Caller& caller, const AnswerLater&) {
                return Answer{.body = to_json<typename Request::Reply>(
                                  handler.handle(api::from_http<Request>(http), caller))};
            }};
}

/// What `work` answers, or else the error reply for what it throws.
Answer or_refusal(const std::function<Answer()>& work);

/// All of it outlives the parts. Only `post` is for other threads than the server's.
struct HubCore {
    Store& store;
    Fleet& fleet;
    Room& room;
    RunBook& run_book;
    Pools& pools;
    Assignments& assignments;
    Admissions& admissions;
    Errands& errands;
    Machines& machines;
    bool embedded = false;
    std::function<void(api::Change)> announce;
    std::function<void(api::Change, const std::vector<PersonId>&)> announce_to;
    std::function<void(std::function<void()>)> post;
};

class HubPart {
public:
    virtual ~HubPart() = default;

    virtual std::vector<PartRoute> routes() = 0;
    /// Every second. What it throws is logged, and it then rests for a while.
    virtual void tick() {}
};

std::unique_ptr<HubPart> make_coursework(const HubCore& core);
std::unique_ptr<HubPart> make_overhead(const HubCore& core);
std::unique_ptr<HubPart> make_placement(const HubCore& core);
std::unique_ptr<HubPart> make_slurm(const HubCore& core);
std::unique_ptr<HubPart> make_statistics(const HubCore& core);
std::unique_ptr<HubPart> make_upkeep(const HubCore& core);

} // namespace warproom
