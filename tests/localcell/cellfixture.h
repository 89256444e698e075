#pragma once

#include "localcell/localcell.h"

#include <QTemporaryDir>

namespace laneway::test {

/// A temporary folder that the database's user can pass through.
class Scratch
{
public:
    Scratch();
    [[nodiscard]] QString path(const QString &name = "cell") const;

private:
    QTemporaryDir m_directory;
};

/// The first value of the statement's result, or libpq's error.
QString query(const std::string &connectionString, const char *sql);

/// Why the cell does not start; empty if it does.
QString refusal(const QString &dataDirectory, const LocalCellOptions &options = {});

void writeFile(const QString &path, const QByteArray &content);

} // namespace laneway::test

/// Declares `cell`, a started LocalCell, or fails the test with the cause.
#define START_CELL(cell, ...)                                                                      \
    auto cell##Result = laneway::LocalCell::start(__VA_ARGS__);                                    \
    QVERIFY2(cell##Result, cell##Result ? "" : cell##Result.error().message.c_str());              \
    std::unique_ptr<laneway::LocalCell> cell = std::move(*cell##Result)
