#include "core/failure/require.hpp"
#include "core/lab/coursework/terms.hpp"
#include "core/lab/naming.hpp"
#include "core/protocol/upkeep/versions.hpp"
#include "core/store/upkeep/backup.hpp"
#include "server/hub/clocks.hpp"
#include "server/hub/log.hpp"
#include "server/hub/upkeep/chain.hpp"
#include "server/hub/upkeep/parts.hpp"

namespace warproom {
namespace {

class CertificatePart : public HubPart {
public:
    explicit CertificatePart(Store& store)
        : store_(store), own_(load_certificate(store.file().parent_path())) {}

    std::vector<PartRoute> routes() override {
        return {route_to<api::GetHub>(*this, Least::nobody),
                route_to<api::GetCertificate>(*this, Least::student),
                route_to<api::UseCertificate>(*this, Least::admin),
                route_to<api::RemoveCertificate>(*this, Least::admin),
                route_to<api::RenewCertificate>(*this, Least::admin)};
    }

    void tick() override {
        if (steady_now() < next_look_) {
            return;
        }
        next_look_ = steady_now() + 24 * 3600;
        const api::Certificates now = describe();
        const auto expires = now.institution.value_or(now.own).expires;
        if (now.problem) {
            log_warning(*now.problem);
        } else if (expires && *expires < now.now + certificate_warning_s) {
            log_warning("The certificate that browsers and scripts are shown ends on " +
                        format_deadline(*expires, "UTC") + ". Replace it with `warproom certificate " +
                        (now.institution ? "use" : "renew") + "`. Enrolled machines do not depend on it.");
        }
    }

    api::HubFacts handle(const api::GetHub&, const Caller&) const {
        return {WARPROOM_VERSION, hub_protocol_version, own_.fingerprint};
    }

    api::Certificates handle(const api::GetCertificate&, const Caller&) const { return describe(); }

    api::Certificates handle(const api::UseCertificate& request, const Caller& caller) {
        const Chain chain(request.chain, request.key);
        chain.require_valid_now();
        audited(store_, caller, "certificate.use", [&] {
            write_file(institution_file(), chain.text());
            return chain.facts().subject;
        });
        return describe();
    }

    api::Certificates handle(const api::RemoveCertificate&, const Caller& caller) {
        if (exists(institution_file())) {
            audited(store_, caller, "certificate.remove", [&] {
                remove(institution_file());
                return "the institution's";
            });
        }
        return describe();
    }

    api::Certificates handle(const api::RenewCertificate& request, const Caller& caller) {
        require(request.days.value_or(1) >= 1 && request.days.value_or(1) <= 36500,
                "A certificate lasts from 1 to 36500 days. Give no number for one that never expires.");
        for (const std::string& name : request.names) {
            check_host(name);
        }
        audited(store_, caller, "certificate.renew", [&] {
            renew_certificate(own_.folder, request.names.empty() ? describe().own.names : request.names,
                              request.days);
            return request.days ? "for " + std::to_string(*request.days) + " days" : "for ever";
        });
        return describe();
    }

private:
    Path institution_file() const { return own_.folder / institution_certificate_file; }

    api::Certificates describe() const {
        const std::string own = read_file(own_.folder / own_certificate_file).value_or(own_.certificate_pem);
        api::Certificates all{own_.fingerprint, Chain(own, own_.key_pem).facts(), {}, {}, time_now()};
        try {
            if (const auto text = read_file(institution_file())) {
                all.institution = Chain(*text, *text).facts();
            }
        } catch (const Failure& failure) {
            all.problem = std::string("The hub cannot use its ") + institution_certificate_file + ". " +
                          failure.what() + " `warproom certificate use` replaces it.";
        }
        return all;
    }

    Store& store_;
    Certificate own_;
    double next_look_ = 0;
};

} // namespace

std::unique_ptr<HubPart> make_certificates(const HubCore& core) {
    return std::make_unique<CertificatePart>(core.store);
}

} // namespace warproom
