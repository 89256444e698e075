#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <mutex>

namespace laneway {

/// Bounds the bytes that all threads hold together: of request bodies and unsent replies, or of
/// what handlers allocate.
///
/// A request gets room for its whole body before reading it, so that half-read bodies never wait
/// for each other. Requests queue by size, so that smaller ones pass slow uploads:
///
///     size     up to                  is let in while
///     small    smallBytes             always
///     medium   1/64 of the capacity   everything held fits in the capacity
///     large                           everything held fits in 7/8 of it
///
/// A size that holds nothing gets one request in regardless, so none waits for ever. A reply that
/// asked for no room exists already and cannot wait; when those and the small bodies alone pass
/// the capacity, every size does.
class BufferBudget
{
    struct SizeClass;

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
        /// The same, but it holds nothing instead of waiting.
        [[nodiscard]] bool tryRequest(std::size_t bytes);
        /// Gives back the room that was not needed.
        void shrink(std::size_t bytes);
        /// Holds an unsent reply instead of what was held or asked for.
        void holdReply(std::size_t bytes);
        void release() { holdReply(0); }

    private:
        friend class BufferBudget;

        bool ask(std::size_t bytes, bool waits);

        BufferBudget &m_budget;
        std::function<void()> m_wake;
        SizeClass *m_class;
        std::size_t m_bytes = 0;
        bool m_isWaiting = false;
    };

    explicit BufferBudget(std::size_t capacityBytes) : m_capacityBytes(capacityBytes) {}

private:
    struct SizeClass {
        std::size_t heldBytes = 0;
        std::deque<Share *> waiting;
    };

    SizeClass &classOf(std::size_t bytes);
    [[nodiscard]] bool fits(const Share &share) const;
    void replace(Share &share, SizeClass &sizeClass, std::size_t bytes);
    void add(Share &share);
    void remove(Share &share);
    void admitWaiting();

    std::mutex m_mutex;
    std::size_t m_capacityBytes;
    std::size_t m_heldBytes = 0;
    /// Replies that asked for no room count as small, whatever their size.
    SizeClass m_small;
    SizeClass m_medium;
    SizeClass m_large;
};

} // namespace laneway
