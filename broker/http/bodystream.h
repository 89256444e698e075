#pragma once

#include "model/result.h"

#include <QCoroTask>

#include <string>

namespace laneway {

/// The rest of a reply's body, made a piece at a time. A piece is asked for only once the one
/// before it has left, so a slow client holds no more than that.
class BodyStream
{
public:
    struct Piece {
        /// May be empty.
        std::string bytes;
        bool isLast = false;
    };

    virtual ~BodyStream() = default;

    /// An error cuts the connection, so that the client cannot take a part for the whole.
    virtual QCoro::Task<Result<Piece>> next() = 0;
};

} // namespace laneway
