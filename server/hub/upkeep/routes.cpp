#include "server/hub/upkeep/parts.hpp"

#include <algorithm>

namespace warproom {
namespace {

class Upkeep : public HubPart {
public:
    explicit Upkeep(const HubCore& core)
        : parts_{make_backups(core), make_certificates(core), make_directory(core), make_terms(core)} {}

    std::vector<PartRoute> routes() override {
        std::vector<PartRoute> all;
        for (const auto& part : parts_) {
            std::ranges::move(part->routes(), std::back_inserter(all));
        }
        return all;
    }

    void tick() override {
        for (const auto& part : parts_) {
            part->tick();
        }
    }

private:
    std::array<std::unique_ptr<HubPart>, 4> parts_;
};

} // namespace

std::unique_ptr<HubPart> make_upkeep(const HubCore& core) {
    return std::make_unique<Upkeep>(core);
}

} // namespace warproom
