#pragma once

#include <array>
#include <cstddef>
#include <deque>
#include <functional>
#include <mutex>

namespace laneway {

/// Bounds the bytes of request bodies and unsent replies that all threads hold together.
///
/// A request gets room for its whole body before reading it, so that half-read bodies never wait
/// for each other. Requests queue by size, and the smaller sizes may fill more of the capacity, so
/// that they pass slow uploads:
///
///     small    up to smallBytes             twice the capacity
///     medium   up to 1/64 of the capacity   the capacity
///     large    the rest                     7/8 of the capacity
///
/// A size that holds nothing always gets one request in, so none waits for ever.
class BufferBudget
{
public:
    static constexpr std::size_t smallBytes = std::size_t(128) << 10;

    /// One connection's part of the budget. Only one thread may use it.
    class Share
    {
    public:
        /// `wake` is called on any thread, with the budget locked: it must only post an event.
        Share(BufferBudget &budget, std::function<void()> wake);
        ~Share();
        Share(const Share &) = delete;
        Share &operator=(const Share &) = delete;

        /// Gives up what is held and asks for `bytes`. If false, `wake` follows once they are held.
        [[nodiscard]] bool request(std::size_t bytes);
        /// Holds at once the memory of something that already exists, instead of what was held.
        void hold(std::size_t bytes);
        /// Also withdraws a request.
        void release() { hold(0); }

    private:
        friend class BufferBudget;

        BufferBudget &m_budget;
        std::function<void()> m_wake;
        std::size_t m_bytes = 0;
        bool m_isWaiting = false;
    };

    explicit BufferBudget(std::size_t capacityBytes);

private:
    struct SizeClass {
        std::size_t fillBytes = 0;
        std::size_t heldBytes = 0;
        std::deque<Share *> waiting;
    };

    SizeClass &classOf(std::size_t bytes);
    [[nodiscard]] bool fits(std::size_t bytes);
    void add(Share &share);
    void remove(Share &share);
    void admitWaiting();

    std::mutex m_mutex;
    std::size_t m_mediumBytes;
    std::size_t m_heldBytes = 0;
    std::array<SizeClass, 3> m_classes;
};

} // namespace laneway
