#include "fuzzer.hpp"

#include "core/formats/roster.hpp"
#include "core/formats/unicode.hpp"
#include "core/lab/naming.hpp"

using namespace warproom;

namespace {

/// `tidy_text` throws if the text is not UTF-8.
bool is_printable(const std::string& text) {
    return !tidy_text(text).empty() && plain_text(text, text.size()) == text;
}

} // namespace

/// Any file gives students who can be told apart, or a refusal that is safe to print.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    Roster roster;
    try {
        roster = read_roster({reinterpret_cast<const char*>(data), size});
    } catch (const Failure& failure) {
        require(failure.cause() == Cause::bad_input && is_printable(failure.what()));
        return 0;
    }
    require(!roster.rows.empty());
    for (const auto& [name, login, email, student_id, section] : roster.students()) {
        require(login || email || student_id);
        for (const auto& value : {name, login, email, student_id, section}) {
            require(!value || is_printable(*value));
        }
    }
    return 0;
}
