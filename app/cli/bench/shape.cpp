#include "cli/bench/shape.h"

namespace laneway::bench {

Result<Shape> standardShape(std::string_view name)
{
    if (name == "dense") {
        return Shape{.name = "dense",
                     .partitions = 200,
                     .producers = 8,
                     .consumers = 16,
                     .pushBatch = 100,
                     .popBatch = 200,
                     .backlog = 100'000};
    }
    if (name == "sparse") {
        return Shape{.name = "sparse",
                     .partitions = 1000,
                     .producers = 40,
                     .consumers = 40,
                     .popBatch = 100,
                     .popPartitions = 100,
                     .backlog = 200};
    }
    if (name == "paced") {
        return Shape{.name = "paced",
                     .partitions = 200,
                     .producers = 8,
                     .consumers = 8,
                     .popBatch = 100,
                     .backlog = 100'000,
                     .rate = 200};
    }
    return Error::invalid("the shape must be dense, sparse or paced, not \"" + std::string(name)
                          + '"');
}

Result<> validate(const Shape &shape)
{
    for (const ShapeNumber &number : shapeNumbers) {
        const int value = shape.*number.member;
        if (value < number.least || value > number.most) {
            return Error::invalid(std::string("--") + number.option + " must be from "
                                  + std::to_string(number.least) + " to "
                                  + std::to_string(number.most));
        }
    }
    if (shape.producers > shape.partitions) {
        return Error::invalid("--producers (" + std::to_string(shape.producers)
                              + ") cannot exceed --partitions: a partition's order can be checked "
                                "only if it has one producer");
    }
    if (shape.groups > shape.consumers) {
        return Error::invalid("--groups (" + std::to_string(shape.groups)
                              + ") cannot exceed --consumers: each group needs one");
    }
    if (shape.pushBatch > shape.backlog) {
        return Error::invalid("--backlog (" + std::to_string(shape.backlog)
                              + ") must have room for one --push-batch ("
                              + std::to_string(shape.pushBatch) + ")");
    }
    return Done{};
}

Result<> validate(const Timing &timing)
{
    const auto isWithin = [](double seconds, double least) {
        return seconds >= least && seconds <= 1'000'000;
    };
    if (!isWithin(timing.seconds, 0.1))
        return Error::invalid("--seconds must be from 0.1 to 1000000");
    if (!isWithin(timing.warmUpSeconds, 0))
        return Error::invalid("--warm-up must be from 0 to 1000000");
    if (!isWithin(timing.drainTimeoutSeconds, 0.1))
        return Error::invalid("--drain-timeout must be from 0.1 to 1000000");
    return Done{};
}

} // namespace laneway::bench
