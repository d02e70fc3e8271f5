#include "app/upkeep/commands.hpp"

#include <charconv>

namespace warproom::upkeep {
namespace {

using cli::print;

void print_facts(const CertificateFacts& facts, Timestamp now) {
    print("  for        " + (facts.names.empty() ? "no host name" : cli::join(facts.names)));
    print("  subject    " + facts.subject);
    print("  signed by  " + facts.issuer);
    const auto days = static_cast<std::int64_t>((facts.expires.value_or(now) - now) / (24 * 3600));
    print(!facts.expires         ? "  expires    never"
          : *facts.expires < now ? "  EXPIRED    " + day_of(*facts.expires)
                                 : "  expires    " + day_of(*facts.expires) + ", in " + counted(days, "day"));
}

template <class Request>
void ask_and_show(const Request& request, const Arguments& arguments) {
    const api::Certificates now = cli::open_lab(asking_home()).client().call(request);
    if (now.problem) {
        cli::say(*now.problem);
    }
    if (arguments.has("--json")) {
        print(to_json(now));
        return;
    }
    if (now.institution) {
        print("The institution's, which browsers and scripts are shown");
        print_facts(*now.institution, now.now);
    }
    print(now.institution ? "The hub's own, which Warproom's programs pin"
                          : "The hub's own, which everyone is shown");
    print_facts(now.own, now.now);
    print("  key        " + now.fingerprint);
}

} // namespace

void show_certificate(const Arguments& arguments) {
    ask_and_show(api::GetCertificate{}, arguments);
}

void use_certificate(const Arguments& arguments) {
    const std::string chain = read_given_file(arguments.operands.front());
    ask_and_show(api::UseCertificate{chain, arguments.operands.size() > 1
                                                ? read_given_file(arguments.operands[1])
                                                : chain},
                 arguments);
}

void remove_certificate(const Arguments& arguments) {
    ask_and_show(api::RemoveCertificate{}, arguments);
}

void renew_certificate(const Arguments& arguments) {
    api::RenewCertificate request{arguments.all("--name")};
    if (const auto days = arguments.value("--days")) {
        const char* end = days->data() + days->size();
        if (std::from_chars(days->data(), end, request.days.emplace()).ptr != end) {
            throw cli::WrongUsage("--days takes a whole number, not '" + *days + "'.");
        }
    }
    ask_and_show(request, arguments);
}

} // namespace warproom::upkeep
