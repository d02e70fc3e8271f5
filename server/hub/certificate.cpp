#include "server/hub/certificate.hpp"

#include "core/store/upkeep/backup.hpp"
#include "server/hub/upkeep/pem.hpp"

#include <arpa/inet.h>
#include <openssl/x509v3.h>

namespace warproom {
namespace {

using pem::require;

std::string make_key() {
    const pem::Key key(EVP_EC_gen("P-256"), EVP_PKEY_free);
    require(key != nullptr);
    return pem::text_of(key);
}

void add_names(X509* certificate, const std::vector<std::string>& names) {
    std::string list;
    for (const std::string& name : names) {
        in_addr ipv4{};
        const bool is_address =
            name.find(':') != std::string::npos || ::inet_pton(AF_INET, name.c_str(), &ipv4) == 1;
        list.append(list.empty() ? "" : ",").append(is_address ? "IP:" : "DNS:").append(name);
    }
    const std::unique_ptr<X509_EXTENSION, decltype(&X509_EXTENSION_free)> extension(
        X509V3_EXT_conf_nid(nullptr, nullptr, NID_subject_alt_name, list.c_str()), X509_EXTENSION_free);
    if (!extension) {
        throw Failure(Cause::bad_input,
                      "A certificate cannot be for " + list + ". Give host names or IP addresses.");
    }
    require(X509_add_ext(certificate, extension.get(), -1) == 1);
}

std::string make_certificate(EVP_PKEY* key, const std::vector<std::string>& names = {},
                             std::optional<int> days = {}) {
    const pem::Signed owner(X509_new(), X509_free);
    X509* certificate = owner.get();
    const std::unique_ptr<BIGNUM, decltype(&BN_free)> serial(BN_new(), BN_free);
    require(certificate != nullptr && serial &&
            BN_rand(serial.get(), 127, BN_RAND_TOP_ONE, BN_RAND_BOTTOM_ANY) == 1);
    if (!names.empty()) {
        add_names(certificate, names);
    }
    ASN1_TIME* end = X509_getm_notAfter(certificate);
    // This date is X.509's way to say "never expires".
    require(days ? X509_time_adj_ex(end, *days, 0, nullptr) != nullptr
                 : ASN1_TIME_set_string(end, "99991231235959Z") == 1);
    X509_NAME* name = X509_get_subject_name(certificate);
    const auto* title = reinterpret_cast<const unsigned char*>("Warproom hub");
    require(X509_set_version(certificate, X509_VERSION_3) == 1 &&
            BN_to_ASN1_INTEGER(serial.get(), X509_get_serialNumber(certificate)) != nullptr &&
            X509_gmtime_adj(X509_getm_notBefore(certificate), -24L * 3600) != nullptr &&
            X509_NAME_add_entry_by_txt(name, "CN", MBSTRING_ASC, title, -1, -1, 0) == 1 &&
            X509_set_issuer_name(certificate, name) == 1 && X509_set_pubkey(certificate, key) == 1 &&
            X509_sign(certificate, key, EVP_sha256()) > 0);
    return pem::text_of(owner);
}

template <class Make>
std::string read_or_make(const Path& file, Make make) {
    auto content = read_file(file);
    if (!content) {
        content = make();
        write_file(file, *content);
    }
    return *content;
}

pem::Key require_key(const std::string& text, const Path& folder) {
    pem::Key key = pem::read_key(text);
    if (!key) {
        throw Failure(Cause::bad_input,
                      "The hub's key " + (folder / key_file).string() +
                          " is damaged. Restore it from a backup; or delete it and certificate.pem, "
                          "and give every machine and person a new code.");
    }
    return key;
}

} // namespace

Certificate load_certificate(const Path& folder) {
    Certificate loaded{folder, read_or_make(folder / key_file, make_key)};
    const pem::Key key = require_key(loaded.key_pem, folder);
    loaded.certificate_pem =
        read_or_make(folder / own_certificate_file, [&] { return make_certificate(key.get()); });
    const pem::Signed certificate = pem::read_certificate(pem::reading(loaded.certificate_pem).get());
    if (!certificate || X509_check_private_key(certificate.get(), key.get()) != 1) {
        throw Failure(Cause::bad_input,
                      (folder / own_certificate_file).string() +
                          " is damaged, or does not belong to key.pem beside it. Delete it, and the "
                          "hub will make a new one.");
    }
    loaded.fingerprint = fingerprint_of_key(loaded.key_pem).value();
    return loaded;
}

void renew_certificate(const Path& folder, const std::vector<std::string>& names, std::optional<int> days) {
    const pem::Key key = require_key(read_file(folder / key_file).value_or(""), folder);
    write_file(folder / own_certificate_file, make_certificate(key.get(), names, days));
}

} // namespace warproom
