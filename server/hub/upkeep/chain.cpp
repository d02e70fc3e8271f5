#include "server/hub/upkeep/chain.hpp"

#include "core/failure/require.hpp"
#include "core/lab/naming.hpp"
#include "core/protocol/upkeep/versions.hpp"
#include "core/store/upkeep/backup.hpp"
#include "server/hub/log.hpp"

#include <arpa/inet.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include <algorithm>

namespace warproom {
namespace {

std::string name_text(const X509_NAME* name) {
    return plain_text(pem::written_by([name](BIO* out) {
                          return X509_NAME_print_ex(out, name, 0, XN_FLAG_RFC2253 & ~ASN1_STRFLGS_ESC_MSB);
                      }),
                      400);
}

std::vector<std::string> host_names(const X509* certificate) {
    const std::unique_ptr<GENERAL_NAMES, decltype(&GENERAL_NAMES_free)> all(
        static_cast<GENERAL_NAMES*>(X509_get_ext_d2i(certificate, NID_subject_alt_name, nullptr, nullptr)),
        GENERAL_NAMES_free);
    std::vector<std::string> names;
    for (int index = 0; index < sk_GENERAL_NAME_num(all.get()); ++index) {
        int kind = 0;
        const auto* value = static_cast<const ASN1_STRING*>(
            GENERAL_NAME_get0_value(sk_GENERAL_NAME_value(all.get(), index), &kind));
        if (kind != GEN_DNS && kind != GEN_IPADD) {
            continue;
        }
        const unsigned char* data = ASN1_STRING_get0_data(value);
        const int size = ASN1_STRING_length(value);
        if (kind == GEN_DNS) {
            names.push_back(plain_text(std::string(data, data + size), 255));
        } else if (char text[INET6_ADDRSTRLEN]; size == 4 || size == 16) {
            names.emplace_back(::inet_ntop(size == 4 ? AF_INET : AF_INET6, data, text, sizeof text));
        }
    }
    return names;
}

std::string time_text(const ASN1_TIME* time) {
    return pem::written_by([time](BIO* out) { return ASN1_TIME_print_ex(out, time, ASN1_DTFLGS_ISO8601); });
}

bool pins_the_key(SSL* connection) {
    const unsigned char* offers = nullptr;
    std::size_t size = 0;
    return SSL_client_hello_get0_ext(connection, TLSEXT_TYPE_application_layer_protocol_negotiation, &offers,
                                     &size) == 1 &&
           std::string_view(reinterpret_cast<const char*>(offers), size).ends_with(pinning_offer);
}

} // namespace

Chain::Chain(const std::string& certificates, const std::string& key) : key_(pem::read_key(key)) {
    const pem::Buffer input = pem::reading(certificates);
    ERR_clear_error();
    while (pem::Signed next = pem::read_certificate(input.get())) {
        certificates_.push_back(std::move(next));
    }
    const bool reached_end = ERR_GET_REASON(ERR_peek_last_error()) == PEM_R_NO_START_LINE;
    const auto own = std::ranges::find_if(certificates_, [this](const pem::Signed& one) {
        return key_ && X509_check_private_key(one.get(), key_.get()) == 1;
    });
    ERR_clear_error();
    require(reached_end, "One of the certificates is damaged. Copy the file again.");
    require(!certificates_.empty(),
            "No certificate was found. It must be PEM, with a line '-----BEGIN CERTIFICATE-----'; `openssl "
            "x509` and `openssl pkcs12` convert other forms.");
    require(key_ || key.find("ENCRYPTED") == std::string::npos,
            "The key has a passphrase, which the hub could not type when it starts. Take it off with "
            "`openssl pkey -in KEY -out PLAIN`.");
    require(key_ != nullptr, "No private key was found. Give its file too, in PEM.");
    require(own != certificates_.end(),
            "The key belongs to none of the certificates. Give the one with which the request was made.");
    std::rotate(certificates_.begin(), own, own + 1);

    const std::unique_ptr<SSL_CTX, decltype(&SSL_CTX_free)> context(SSL_CTX_new(TLS_server_method()),
                                                                    SSL_CTX_free);
    const std::unique_ptr<SSL, decltype(&SSL_free)> trial(SSL_new(context.get()), SSL_free);
    require(trial && show_on(trial.get()),
            "OpenSSL finds a key or a signature of this certificate too weak. Ask for one with P-256, or "
            "with RSA of 2048 bits, and SHA-256.");
}

CertificateFacts Chain::facts() const {
    const X509* certificate = certificates_.front().get();
    std::tm end{};
    ASN1_TIME_to_tm(X509_get0_notAfter(certificate), &end);
    const bool is_endless = end.tm_year + 1900 == 9999;
    return {name_text(X509_get_subject_name(certificate)), name_text(X509_get_issuer_name(certificate)),
            host_names(certificate),
            is_endless ? std::nullopt : std::optional(static_cast<Timestamp>(::timegm(&end)))};
}

void Chain::require_valid_now() const {
    const ASN1_TIME* start = X509_get0_notBefore(certificates_.front().get());
    const ASN1_TIME* end = X509_get0_notAfter(certificates_.front().get());
    if (X509_cmp_current_time(start) > 0 || X509_cmp_current_time(end) < 0) {
        throw Failure(Cause::bad_input, "The certificate is valid from " + time_text(start) + " to " +
                                            time_text(end) +
                                            ", and so not now. Use another, or check the hub's clock.");
    }
}

std::string Chain::text() const {
    std::string all;
    for (const pem::Signed& certificate : certificates_) {
        all += pem::text_of(certificate);
    }
    return all + pem::text_of(key_);
}

bool Chain::show_on(SSL* connection) const {
    SSL_certs_clear(connection); // one with another kind of key would stay beside it
    bool is_shown =
        SSL_use_cert_and_key(connection, certificates_.front().get(), key_.get(), nullptr, 1) == 1;
    for (std::size_t index = 1; is_shown && index < certificates_.size(); ++index) {
        is_shown = SSL_add1_chain_cert(connection, certificates_[index].get()) == 1;
    }
    ERR_clear_error();
    return is_shown;
}

ChainChooser::ChainChooser(SSL_CTX* context, Certificate own) : own_(std::move(own)) {
    SSL_CTX_set_client_hello_cb(
        context,
        [](SSL* connection, int*, void* self) {
            if (!pins_the_key(connection)) {
                static_cast<ChainChooser*>(self)->choose(connection);
            }
            return SSL_CLIENT_HELLO_SUCCESS;
        },
        this);
}

void ChainChooser::choose(SSL* connection) noexcept {
    try {
        auto text = read_file(own_.folder / institution_certificate_file);
        if (!text) {
            text =
                read_file(own_.folder / own_certificate_file).value_or(own_.certificate_pem) + own_.key_pem;
        }
        if (std::exchange(read_, *text) != *text) {
            chain_.reset();
            chain_.emplace(read_, read_);
        }
    } catch (const std::exception& failure) {
        log_warning(std::string("The hub shows the certificate that it started with. ") + failure.what());
    }
    if (chain_) {
        chain_->show_on(connection);
    }
}

} // namespace warproom
