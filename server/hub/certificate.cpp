#include "server/hub/certificate.hpp"

#include "core/protocol/secret.hpp"

#include <openssl/pem.h>
#include <openssl/x509.h>

#include <memory>

namespace warproom {
namespace {

using Key = std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)>;
using Signed = std::unique_ptr<X509, decltype(&X509_free)>;
using Buffer = std::unique_ptr<BIO, decltype(&BIO_free)>;

void require(bool succeeded) {
    if (!succeeded) {
        throw Failure(Cause::internal,
                      "OpenSSL could not make the hub's certificate. Check its installation.");
    }
}

/// What `write` puts into an OpenSSL stream.
template <class Write>
std::string written_by(Write write) {
    const Buffer buffer(BIO_new(BIO_s_mem()), BIO_free);
    require(buffer && write(buffer.get()) == 1);
    char* data = nullptr;
    const long size = BIO_get_mem_data(buffer.get(), &data);
    return {data, static_cast<std::size_t>(size)};
}

Buffer reading(const std::string& text) {
    return {BIO_new_mem_buf(text.data(), static_cast<int>(text.size())), BIO_free};
}

std::string make_key() {
    const Key key(EVP_EC_gen("P-256"), EVP_PKEY_free);
    require(key != nullptr);
    return written_by([&](BIO* out) {
        return PEM_write_bio_PrivateKey(out, key.get(), nullptr, nullptr, 0, nullptr, nullptr);
    });
}

std::string make_certificate(EVP_PKEY* key) {
    const Signed owner(X509_new(), X509_free);
    X509* certificate = owner.get();
    require(certificate != nullptr);
    X509_NAME* name = X509_get_subject_name(certificate);
    const auto* title = reinterpret_cast<const unsigned char*>("Warproom hub");
    // This date is X.509's way to say "never expires".
    require(X509_set_version(certificate, X509_VERSION_3) == 1 &&
            ASN1_INTEGER_set(X509_get_serialNumber(certificate), std::time(nullptr)) == 1 &&
            X509_gmtime_adj(X509_getm_notBefore(certificate), -24L * 3600) != nullptr &&
            ASN1_TIME_set_string(X509_getm_notAfter(certificate), "99991231235959Z") == 1 &&
            X509_NAME_add_entry_by_txt(name, "CN", MBSTRING_ASC, title, -1, -1, 0) == 1 &&
            X509_set_issuer_name(certificate, name) == 1 && X509_set_pubkey(certificate, key) == 1 &&
            X509_sign(certificate, key, EVP_sha256()) > 0);
    return written_by([&](BIO* out) { return PEM_write_bio_X509(out, certificate); });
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

} // namespace

Certificate load_certificate(const Path& folder) {
    const Path key_file = folder / "key.pem";
    const Path certificate_file = folder / "certificate.pem";
    Certificate loaded;

    loaded.key_pem = read_or_make(key_file, make_key);
    char no_password[] = "";
    const Key key(PEM_read_bio_PrivateKey(reading(loaded.key_pem).get(), nullptr, nullptr, no_password),
                  EVP_PKEY_free);
    if (!key) {
        throw Failure(Cause::bad_input,
                      "The hub's key " + key_file.string() +
                          " is damaged. Restore it from a backup; or delete it and certificate.pem, "
                          "and give every machine and person a new code.");
    }

    loaded.certificate_pem = read_or_make(certificate_file, [&] { return make_certificate(key.get()); });
    const Signed certificate(
        PEM_read_bio_X509(reading(loaded.certificate_pem).get(), nullptr, nullptr, nullptr), X509_free);
    if (!certificate || X509_check_private_key(certificate.get(), key.get()) != 1) {
        throw Failure(Cause::bad_input,
                      certificate_file.string() +
                          " is damaged, or does not belong to key.pem beside it. Delete it, and the "
                          "hub will make a new one.");
    }
    loaded.fingerprint = sha256_hex(written_by([&](BIO* out) { return i2d_PUBKEY_bio(out, key.get()); }));
    return loaded;
}

} // namespace warproom
