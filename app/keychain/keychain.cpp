#include "keychain/keychain.h"

#include <qt6keychain/keychain.h>

namespace laneway::keychain {
namespace {

constexpr const char *service = "laneway";

/// The job has no parent: the keychain's reply would outlive it. It deletes itself.
void run(QKeychain::Job *job, const QString &key, QObject *owner,
         std::function<void(const Result<> &)> done)
{
    job->setKey(key);
    job->setInsecureFallback(false);
    QObject::connect(job, &QKeychain::Job::finished, owner, [job, done = std::move(done)] {
        if (job->error() == QKeychain::NoError || job->error() == QKeychain::EntryNotFound)
            done(Done{});
        else
            done(Error::unavailable(job->errorString().toStdString()));
    });
    job->start();
}

} // namespace

void read(const QString &key, QObject *owner, std::function<void(const Result<QString> &)> done)
{
    auto *job = new QKeychain::ReadPasswordJob(service);
    run(job, key, owner, [job, done = std::move(done)](const Result<> &outcome) {
        done(outcome ? Result<QString>(job->textData()) : outcome.error());
    });
}

void write(const QString &key, const QString &secret, QObject *owner,
           std::function<void(const Result<> &)> done)
{
    if (secret.isEmpty()) {
        run(new QKeychain::DeletePasswordJob(service), key, owner, std::move(done));
        return;
    }
    auto *job = new QKeychain::WritePasswordJob(service);
    job->setTextData(secret);
    run(job, key, owner, std::move(done));
}

} // namespace laneway::keychain
