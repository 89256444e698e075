#pragma once

#include <string>
#include <utility>
#include <variant>

namespace laneway {

/// Why something could not be done, in words fit to show the caller.
struct Error {
    enum class Kind {
        Invalid,     ///< The input is wrong; sending it again cannot help.
        NotFound,    ///< The named thing does not exist.
        Conflict,    ///< What it was planned on has changed since.
        Forbidden,   ///< The caller may not do this.
        Unavailable, ///< The database is away. Nothing was written.
        InDoubt,     ///< The database went away in mid-commit, and the outcome is unknown.
        Contended,   ///< A lock wait or a deadlock undid the work; it can be tried again.
        Internal,
    };

    Kind kind = Kind::Internal;
    std::string message;
    /// Empty, or a JSON object of facts for programs, such as `code` and `field`.
    std::string details;

    static Error invalid(std::string text) { return {Kind::Invalid, std::move(text)}; }
    static Error notFound(std::string text) { return {Kind::NotFound, std::move(text)}; }
    static Error unavailable(std::string text) { return {Kind::Unavailable, std::move(text)}; }
    static Error internal(std::string text) { return {Kind::Internal, std::move(text)}; }

    /// This error from a step that only prepares a write, which leaves nothing in doubt.
    [[nodiscard]] Error beforeWriting() const
    {
        return {kind == Kind::InDoubt ? Kind::Unavailable : kind, message, details};
    }
};

/// The value of an operation that has none.
struct Done {
};

/// A value or the Error that prevented it.
template <typename T = Done>
class [[nodiscard]] Result
{
public:
    Result(T value) : m_state(std::in_place_index<0>, std::move(value)) {}
    Result(Error error) : m_state(std::in_place_index<1>, std::move(error)) {}

    explicit operator bool() const { return m_state.index() == 0; }

    T &operator*() { return std::get<0>(m_state); }
    const T &operator*() const { return std::get<0>(m_state); }
    T *operator->() { return &**this; }
    const T *operator->() const { return &**this; }

    [[nodiscard]] const Error &error() const { return std::get<1>(m_state); }

private:
    std::variant<T, Error> m_state;
};

} // namespace laneway
