#include "core/protocol/voucher.hpp"

#include "core/protocol/secret.hpp"

namespace warproom {

std::string seal_voucher(const Voucher& voucher, const SecretKey& machine_key) {
    return seal("voucher", wire::encode(voucher), machine_key);
}

Voucher open_voucher(const std::string& sealed, const MachineKeys& key_of, Timestamp now) {
    const auto content = sealed_content(sealed);
    const bool well_formed = content && content->size() == wire::encode(Voucher{}).size();
    const Voucher claimed = well_formed ? wire::decode<Voucher>(*content) : Voucher{};
    const auto key = well_formed ? key_of(claimed.machine) : std::nullopt;
    if (!key || !is_sealed_with("voucher", sealed, *key)) {
        throw Failure(Cause::bad_ticket,
                      "This PC's voucher is forged, or its agent is enrolled with another hub. Ask your "
                      "admin to enrol the PC again with `warproom agent --join CODE`.");
    }
    if (now > claimed.expires) {
        throw Failure(Cause::bad_ticket, "This PC's voucher has expired. Run the program again; if this "
                                         "repeats, ask your admin to restart the PC's agent.");
    }
    return claimed;
}

} // namespace warproom
