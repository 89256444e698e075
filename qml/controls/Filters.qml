import QtQuick
import QtQuick.Layouts

// A row of filters above a table.
RowLayout {
    Layout.fillHeight: false
    spacing: 8
}
