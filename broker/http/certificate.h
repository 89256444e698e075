#pragma once

#include "http/httpserver.h"

#include <mutex>
#include <thread>

struct ssl_ctx_st;

namespace laneway {

/// The certificate chain and key that a listener presents, kept in step with their files.
///
/// It compares the files' content at intervals, because no notification covers every way of
/// replacing one: a rename, a swapped link anywhere in its path, a network file system.
class ServerCertificate
{
public:
    using Context = std::shared_ptr<ssl_ctx_st>;

    /// Reads the files, and from then on follows them. `options` must outlive this.
    Result<> load(const HttpOptions &options);
    /// What a new connection is to use; null before load(). Any thread may call it.
    [[nodiscard]] Context context() const;

    /// Makes every instance read its files now, changed or not.
    static void reloadAll();

private:
    void follow(const std::stop_token &stop, const HttpOptions &options, std::string seen,
                std::uint64_t reloads);

    mutable std::mutex m_mutex;
    Context m_context;
    std::jthread m_follower;
};

} // namespace laneway
