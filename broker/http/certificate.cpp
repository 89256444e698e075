#include "http/certificate.h"

#include <QDateTime>
#include <QFile>
#include <QLoggingCategory>
#include <QScopeGuard>

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>

#include <condition_variable>

namespace laneway {
namespace {

Q_LOGGING_CATEGORY(logTls, "laneway.tls")

using Context = ServerCertificate::Context;

constexpr qint64 mostFileBytes = 1 << 20;

/// Counts the calls of reloadAll().
struct Reloads {
    std::mutex mutex;
    std::condition_variable_any changed;
    std::uint64_t count = 0;
};

Reloads &reloadsAsked()
{
    static Reloads reloads;
    return reloads;
}

struct PemFile {
    /// How errors speak of it.
    std::string name;
    QByteArray text;
    /// Empty if it was read.
    std::string fault;

    PemFile(const char *role, const std::string &path)
        : name(std::string("the TLS ") + role + " file " + path)
    {
        QFile file(QFile::decodeName(path.c_str()));
        if (file.open(QIODevice::ReadOnly))
            text = file.read(mostFileBytes + 1);
        else
            fault = "cannot read " + name + ": " + file.errorString().toStdString();
        if (text.size() > mostFileBytes)
            fault = name + " is larger than 1 MiB";
    }

    [[nodiscard]] std::unique_ptr<BIO, int (*)(BIO *)> reader() const
    {
        return {BIO_new_mem_buf(text.constData(), int(text.size())), BIO_free};
    }

    /// With OpenSSL's reason for its last failure.
    [[nodiscard]] Error unusable() const
    {
        const char *reason = ERR_reason_error_string(ERR_peek_last_error());
        return Error::invalid(name + " cannot be used: " + (reason ? reason : "it is damaged"));
    }
};

struct PemPair {
    PemFile chain;
    PemFile key;

    explicit PemPair(const HttpOptions &options)
        : chain("certificate", options.certificateFile), key("key", options.keyFile)
    {
    }

    [[nodiscard]] std::string content() const
    {
        return chain.fault + chain.text.toStdString() + key.fault + key.text.toStdString();
    }
};

/// Without it, OpenSSL would ask at the terminal.
int refusePassphrase(char * /*buffer*/, int /*size*/, int /*isWriting*/, void *wasAsked)
{
    *static_cast<bool *>(wasAsked) = true;
    return -1;
}

Result<> useChain(SSL_CTX *context, const PemFile &file)
{
    const auto reader = file.reader();
    bool wasAsked = false;
    int count = 0;
    while (X509 *next = PEM_read_bio_X509(reader.get(), nullptr, refusePassphrase, &wasAsked)) {
        const long used = count++ == 0 ? SSL_CTX_use_certificate(context, next)
                                       : SSL_CTX_add1_chain_cert(context, next);
        X509_free(next);
        if (used != 1)
            return file.unusable();
    }
    if (ERR_GET_REASON(ERR_peek_last_error()) != PEM_R_NO_START_LINE)
        return file.unusable();
    if (count == 0)
        return Error::invalid(file.name + " holds no PEM certificate");
    return Done{};
}

Result<> useKey(SSL_CTX *context, const PemPair &files)
{
    bool wasAsked = false;
    const std::unique_ptr<EVP_PKEY, void (*)(EVP_PKEY *)> key(
        PEM_read_bio_PrivateKey(files.key.reader().get(), nullptr, refusePassphrase, &wasAsked),
        EVP_PKEY_free);
    if (!key && wasAsked) {
        return Error::invalid(files.key.name
                              + " is protected by a passphrase; remove that with `openssl pkey`");
    }
    if (!key)
        return Error::invalid(files.key.name + " holds no PEM private key");
    if (X509_check_private_key(SSL_CTX_get0_certificate(context), key.get()) != 1) {
        return Error::invalid(files.key.name + " does not match the first certificate in "
                              + files.chain.name);
    }
    if (SSL_CTX_use_PrivateKey(context, key.get()) != 1)
        return files.key.unusable();
    return Done{};
}

Result<Context> makeContext(const PemPair &files)
{
    // OpenSSL keeps errors for each thread, where they would confuse its next user.
    const auto cleared = qScopeGuard(ERR_clear_error);
    for (const PemFile *file : {&files.chain, &files.key}) {
        if (!file->fault.empty())
            return Error::invalid(file->fault);
    }
    Context context(SSL_CTX_new(TLS_server_method()), SSL_CTX_free);
    SSL_CTX *raw = context.get();
    // The system's configuration may ask for more, and then keeps it.
    if (raw == nullptr
        || (SSL_CTX_get_min_proto_version(raw) < TLS1_2_VERSION
            && SSL_CTX_set_min_proto_version(raw, TLS1_2_VERSION) != 1)
        || SSL_CTX_set_cipher_list(raw, "ECDHE+AESGCM:ECDHE+CHACHA20") != 1)
        return Error::internal("OpenSSL cannot serve TLS 1.2");
    SSL_CTX_set_options(raw, SSL_OP_NO_RENEGOTIATION);
    SSL_CTX_set_mode(raw, SSL_MODE_RELEASE_BUFFERS);
    // Sessions resume by tickets, which the clients hold.
    SSL_CTX_set_session_cache_mode(raw, SSL_SESS_CACHE_OFF);

    Result<> used = useChain(raw, files.chain);
    if (used)
        used = useKey(raw, files);
    if (!used)
        return used.error();
    return context;
}

QDateTime expiryOf(const Context &context)
{
    std::tm time{};
    ASN1_TIME_to_tm(X509_get0_notAfter(SSL_CTX_get0_certificate(context.get())), &time);
    return QDateTime::fromSecsSinceEpoch(timegm(&time)).toUTC();
}

/// Empty while it is valid.
std::string expiryFault(const Context &context, const PemFile &chain)
{
    const QDateTime expiry = expiryOf(context);
    if (expiry > QDateTime::currentDateTimeUtc())
        return {};
    return chain.name + " expired at " + expiry.toString(Qt::ISODate).toStdString();
}

} // namespace

Result<> ServerCertificate::load(const HttpOptions &options)
{
    if (options.certificateFile.empty() || options.keyFile.empty())
        return Error::invalid("TLS needs both a certificate file and a key file");
    // Errors quote the paths.
    if ((options.certificateFile + options.keyFile).find("-----BEGIN") != std::string::npos)
        return Error::invalid("TLS needs the paths of its PEM files, not their content");
    const std::uint64_t reloads = [&asked = reloadsAsked()] {
        const std::lock_guard lock(asked.mutex);
        return asked.count;
    }();
    const PemPair files(options);
    const Result<Context> made = makeContext(files);
    if (!made)
        return made.error();
    // It starts all the same, so that a renewal can take effect without another start.
    if (const std::string fault = expiryFault(*made, files.chain); !fault.empty())
        qCWarning(logTls, "Clients will refuse to connect: %s", fault.c_str());
    m_context = *made;
    m_follower =
        std::jthread([this, &options, seen = files.content(), reloads](
                         const std::stop_token &stop) { follow(stop, options, seen, reloads); });
    return Done{};
}

Context ServerCertificate::context() const
{
    const std::lock_guard lock(m_mutex);
    return m_context;
}

void ServerCertificate::reloadAll()
{
    Reloads &asked = reloadsAsked();
    const std::lock_guard lock(asked.mutex);
    ++asked.count;
    asked.changed.notify_all();
}

void ServerCertificate::follow(const std::stop_token &stop, const HttpOptions &options,
                               std::string seen, std::uint64_t reloads)
{
    const auto awaitTurn = [&, &asked = reloadsAsked()] {
        std::unique_lock lock(asked.mutex);
        asked.changed.wait_for(lock, stop, options.certificateCheckInterval,
                               [&] { return asked.count != reloads; });
        return std::exchange(reloads, asked.count) != asked.count;
    };
    for (bool isAsked = awaitTurn(); !stop.stop_requested(); isAsked = awaitTurn()) {
        const PemPair files(options);
        if (files.content() == seen && !isAsked)
            continue;
        seen = files.content();
        const Result<Context> made = makeContext(files);
        const std::string fault = made ? expiryFault(*made, files.chain) : made.error().message;
        if (!fault.empty()) {
            qCWarning(logTls, "Keeping the previous certificate: %s", fault.c_str());
            continue;
        }
        {
            const std::lock_guard lock(m_mutex);
            m_context = *made;
        }
        qCInfo(logTls, "Reloaded the certificate, which is valid until %s",
               qUtf8Printable(expiryOf(*made).toString(Qt::ISODate)));
    }
}

} // namespace laneway
