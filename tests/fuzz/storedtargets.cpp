// The stored formats: a segment's body, and a spool file, whose records hold such bodies.

#include "fuzz/fuzztarget.h"
#include "ops/spool/spoolrecord.h"
#include "store/keyring.h"
#include "store/segment.h"

#include <QtEndian>

#include <algorithm>

namespace laneway::test {
namespace {

std::vector<SegmentPtr> encoded(std::span<const Message> messages)
{
    SegmentWriter writer;
    for (const Message &message : messages)
        writer.add(message, IdHash::of(message.transactionId));
    return writer.finish();
}

std::vector<SegmentPtr> sample(std::string_view payload)
{
    const Uuid id = Uuid::fromHalves(1, 2);
    const std::string mintedId = id.toString();
    const Message messages[] = {
        {.id = id, .transactionId = mintedId, .payload = payload},
        {.transactionId = "t",
         .payload = "{}",
         .traceId = "trace",
         .producerSub = "someone",
         .envelope = R"({"priority":2,"ttlSeconds":5,"headers":{"a":"b"}})"},
    };
    return encoded(messages);
}

/// Installed on first use, so that encrypted bodies can be read.
const KeyRing &keys()
{
    static const std::shared_ptr<const KeyRing> ring = [] {
        KeyRing::install(*KeyRing::parse(std::string(64, '7')));
        return KeyRing::installed();
    }();
    return *ring;
}

const std::string compressible = '"' + std::string(1100, 'a') + '"';

/// What can be read is read the same after being written again.
void checkSegment(std::string_view input)
{
    std::string sealed = *keys().encrypt(input);
    require(*keys().decrypt(sealed) == input);
    sealed[IdHash::of(input).first % sealed.size()] ^= 1;
    require(!keys().decrypt(sealed));

    const Result<SegmentReader> reader = SegmentReader::open(input);
    if (!reader)
        return;
    std::span<const Message> rest = reader->messages();
    for (const SegmentPtr &segment : encoded(rest)) {
        const Result<SegmentReader> again = SegmentReader::open(segment->body);
        require(again && std::size_t(segment->count()) <= rest.size());
        require(std::ranges::equal(again->messages(), rest.first(std::size_t(segment->count()))));
        rest = rest.subspan(std::size_t(segment->count()));
    }
    require(rest.empty());
}

std::vector<std::string> segmentSeeds()
{
    const std::string packed = sample(compressible).front()->body;
    return {sample("1").front()->body, packed, *keys().encrypt(packed)};
}

constexpr std::size_t frameBytes = 16;

/// Chance would never find a checksum, so the input is also tried with a frame that fits it.
std::string reframed(std::string_view input)
{
    const std::string_view content = input.substr(std::min(frameBytes, input.size()));
    std::string record = "\xFFLWR";
    record.resize(frameBytes);
    qToBigEndian(quint32(content.size()), &record[4]);
    qToBigEndian(quint64(mixKey(content.size(), content)), &record[8]);
    return record.append(content);
}

/// Reading always moves on, and a record that can be read can be written and read again.
void checkSpoolFile(std::string_view rest)
{
    while (!rest.empty()) {
        const SpoolEntry entry = SpoolEntry::read(rest);
        require(entry.size > 0 && entry.size <= rest.size());
        require(entry.kind != SpoolEntry::Kind::Torn || entry.size == rest.size());
        rest.remove_prefix(entry.size);
        if (entry.kind != SpoolEntry::Kind::Record)
            continue;
        const std::string written = entry.record.encode();
        const SpoolEntry again = SpoolEntry::read(written);
        require(again.kind == SpoolEntry::Kind::Record && again.size == written.size());
        require(again.record.messageCount() == entry.record.messageCount());
        require(again.record.tenant == entry.record.tenant);
        require(again.record.push.queue == entry.record.push.queue);
        require(again.record.push.partition == entry.record.push.partition);
    }
}

void checkSpool(std::string_view input)
{
    keys();
    checkSpoolFile(input);
    checkSpoolFile(reframed(input));
}

std::vector<std::string> spoolSeeds()
{
    SpoolRecord record{.tenant = defaultTenant};
    record.push.queue = "orders";
    record.push.partition = "42";
    record.push.segments = sample("1");
    const std::string plain = record.encode();
    record.push.delayed.push_back({.segment = sample(compressible).front()});
    record.doubt = {defaultTenant, {1, 2}};
    return {plain, record.encode(), plain + "junk" + plain + plain.substr(0, 30)};
}

} // namespace

const FuzzTarget segmentTarget{"segment", checkSegment, segmentSeeds};
const FuzzTarget spoolTarget{"spool", checkSpool, spoolSeeds};

} // namespace laneway::test
