#include "server/hub/coursework/instructors.hpp"
#include "server/hub/coursework/students.hpp"

namespace warproom {
namespace {

class Coursework : public HubPart {
public:
    explicit Coursework(HubCore core) : core_(std::move(core)) {}

    std::vector<PartRoute> routes() override {
        return {route_to<api::ListMyExercises>(students_, Least::student),
                route_to<api::GetHandout>(students_, Least::student),
                route_to<api::GetWork>(students_, Least::student),
                route_to<api::SaveWork>(students_, Least::student),
                route_to<api::ReportCheck>(students_, Least::student),
                route_to<api::Submit>(students_, Least::student),
                route_to<api::ListAttempts>(students_, Least::student),
                route_to<api::OpenSubmission>(students_, Least::student),
                route_to<api::ListReleases>(instructors_, Least::instructor),
                route_to<api::ReleaseExercise>(instructors_, Least::instructor),
                route_to<api::SetTerms>(instructors_, Least::instructor),
                route_to<api::Extend>(instructors_, Least::instructor),
                route_to<api::GetGrid>(instructors_, Least::instructor),
                route_to<api::Remark>(instructors_, Least::instructor),
                route_to<api::OverrideMark>(instructors_, Least::instructor)};
    }

    void tick() override { marker_.tick(); }

private:
    HubCore core_;
    Shelf shelf_{core_};
    Marker marker_{core_, shelf_};
    Students students_{core_, shelf_, marker_};
    Instructors instructors_{core_, shelf_, marker_};
};

} // namespace

std::unique_ptr<HubPart> make_coursework(const HubCore& core) {
    return std::make_unique<Coursework>(core);
}

} // namespace warproom
