#include "ops/spool/spoolrecord.h"

#include "store/keyring.h"

#include <QDataStream>
#include <QIODevice>
#include <QtEndian>

namespace laneway {
namespace {

/// 0xFF is in no UTF-8 text, so a payload cannot imitate the start of a record.
constexpr std::string_view mark = "\xFFLWR";
constexpr std::size_t frameBytes = mark.size() + sizeof(quint32) + sizeof(quint64);

void write(QDataStream &stream, std::string_view bytes)
{
    stream << quint32(bytes.size());
    stream.writeRawData(bytes.data(), int(bytes.size()));
}

std::string readBytes(QDataStream &stream)
{
    quint32 size = 0;
    stream >> size;
    std::string bytes;
    if (size > stream.device()->bytesAvailable()) {
        stream.setStatus(QDataStream::ReadCorruptData);
        return bytes;
    }
    bytes.resize(size);
    stream.readRawData(bytes.data(), int(size));
    return bytes;
}

template <typename Number>
Number readNumber(QDataStream &stream)
{
    Number number = 0;
    stream >> number;
    return number;
}

Timestamp readTime(QDataStream &stream)
{
    return Timestamp(std::chrono::microseconds(readNumber<qint64>(stream)));
}

/// Encodes the body's messages again, which gives back all that a Segment knows of them.
bool addMessages(SegmentWriter &writer, std::string_view body, Uuid &lastId, std::string &obstacle)
{
    const Result<SegmentReader> reader = SegmentReader::open(body);
    if (!reader && isMissingKey(reader.error()))
        obstacle = reader.error().message;
    if (!reader || reader->messages().empty())
        return false;
    for (const Message &message : reader->messages())
        writer.add(message, IdHash::of(message.transactionId));
    lastId = reader->messages().back().id;
    return true;
}

std::optional<SpoolRecord> decode(std::string_view content, std::string &obstacle)
{
    QDataStream stream(QByteArray::fromRawData(content.data(), qsizetype(content.size())));
    const std::optional<Uuid> tenant = Uuid::parse(readBytes(stream));
    SpoolRecord record{.tenant = tenant.value_or(Uuid()), .spooledAt = readTime(stream)};
    record.push.queue = readBytes(stream);
    record.push.partition = readBytes(stream);

    SegmentWriter writer;
    Uuid id;
    for (auto count = readNumber<quint32>(stream); count > 0; --count) {
        if (!addMessages(writer, readBytes(stream), id, obstacle))
            return std::nullopt;
    }
    record.push.segments = writer.finish();
    for (auto count = readNumber<quint32>(stream); count > 0; --count) {
        const Timestamp due = readTime(stream);
        SegmentWriter alone;
        if (!addMessages(alone, readBytes(stream), id, obstacle))
            return std::nullopt;
        record.push.delayed.push_back(
            {.segment = alone.finish().front(), .id = id, .deliverAt = due});
    }
    if (const std::optional<Uuid> brokerId = Uuid::parse(readBytes(stream)))
        record.doubt = {*brokerId, {readNumber<qint64>(stream), readNumber<qint64>(stream)}};
    if (!tenant || stream.status() != QDataStream::Ok || record.messageCount() == 0)
        return std::nullopt;
    return record;
}

/// The content of the record that `rest` begins with, if it is whole and its checksum holds.
std::optional<std::string_view> checkedContent(std::string_view rest)
{
    if (rest.size() < frameBytes || !rest.starts_with(mark))
        return std::nullopt;
    const auto size = qFromBigEndian<quint32>(rest.data() + mark.size());
    const auto checksum = qFromBigEndian<quint64>(rest.data() + mark.size() + sizeof size);
    const std::string_view content = rest.substr(frameBytes, size);
    if (content.size() < size || mixKey(size, content) != checksum)
        return std::nullopt;
    return content;
}

bool isCutShort(std::string_view rest)
{
    const std::string_view written = rest.substr(0, rest.find_last_not_of('\0') + 1);
    if (written.size() < frameBytes)
        return mark.starts_with(written.substr(0, mark.size()));
    return written.starts_with(mark)
           && qFromBigEndian<quint32>(rest.data() + mark.size()) > rest.size() - frameBytes;
}

} // namespace

std::int64_t SpoolRecord::messageCount() const
{
    std::int64_t count = std::ssize(push.delayed);
    for (const SegmentPtr &segment : push.segments)
        count += segment->count();
    return count;
}

std::string SpoolRecord::encode() const
{
    QByteArray content;
    QDataStream stream(&content, QIODevice::WriteOnly);
    write(stream, tenant.text());
    stream << qint64(spooledAt.time_since_epoch().count());
    write(stream, push.queue);
    write(stream, push.partition);
    stream << quint32(push.segments.size());
    for (const SegmentPtr &segment : push.segments)
        write(stream, segment->body);
    stream << quint32(push.delayed.size());
    for (const DelayedMessage &message : push.delayed) {
        const Timestamp due = message.deliverAt.value_or(spooledAt + message.delay);
        stream << qint64(due.time_since_epoch().count());
        write(stream, message.segment->body);
    }
    if (doubt) {
        write(stream, doubt->brokerId.text());
        stream << qint64(doubt->key.writerId) << qint64(doubt->key.seq);
    } else {
        write(stream, {});
    }

    const std::string_view bytes(content.constData(), std::size_t(content.size()));
    std::string framed(mark);
    framed.resize(frameBytes);
    qToBigEndian(quint32(bytes.size()), &framed[mark.size()]);
    qToBigEndian(quint64(mixKey(bytes.size(), bytes)), &framed[mark.size() + sizeof(quint32)]);
    return framed.append(bytes);
}

SpoolEntry SpoolEntry::read(std::string_view rest)
{
    if (const std::optional<std::string_view> content = checkedContent(rest)) {
        std::string obstacle;
        std::optional<SpoolRecord> record = decode(*content, obstacle);
        const std::size_t size = frameBytes + content->size();
        if (!obstacle.empty())
            return {Kind::Locked, size, {}, std::move(obstacle)};
        return record ? SpoolEntry{Kind::Record, size, std::move(*record)}
                      : SpoolEntry{Kind::Damaged, size};
    }
    for (std::size_t at = rest.find(mark, 1); at != std::string_view::npos;
         at = rest.find(mark, at + 1)) {
        if (checkedContent(rest.substr(at)))
            return {Kind::Damaged, at};
    }
    return {isCutShort(rest) ? Kind::Torn : Kind::Damaged, rest.size()};
}

} // namespace laneway
