import QtQuick

// A column that shows a row's `preview`.
TableColumn {
    title: qsTr("Payload")
    width: 140
    stretch: 4
    mono: true
    text: row => row.preview
    tone: () => "muted"
}
