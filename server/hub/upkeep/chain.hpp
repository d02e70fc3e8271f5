#pragma once

#include "core/protocol/upkeep/routes.hpp"
#include "server/hub/certificate.hpp"
#include "server/hub/upkeep/pem.hpp"

namespace warproom {

/// A key, its certificate, and those that lead from that to an authority.
class Chain {
public:
    /// From PEM, in any order. Throws Failure (bad_input) unless TLS can use them.
    Chain(const std::string& certificates, const std::string& key);

    CertificateFacts facts() const;
    /// Throws Failure (bad_input).
    void require_valid_now() const;
    /// The certificates and then the key.
    std::string text() const;
    bool show_on(SSL* connection) const;

private:
    pem::Key key_;
    std::vector<pem::Signed> certificates_; ///< the key's is first
};

/// Shows a client that does not pin the hub's key the institution's certificate, or else the hub's own, as
/// their files are at that moment. It must outlive the context's connections.
class ChainChooser {
public:
    ChainChooser(SSL_CTX* context, Certificate own);
    ChainChooser(const ChainChooser&) = delete;
    ChainChooser& operator=(const ChainChooser&) = delete;

private:
    void choose(SSL* connection) noexcept;

    Certificate own_;
    std::string read_;
    std::optional<Chain> chain_; ///< of `read_`, unless that is unusable
};

} // namespace warproom
