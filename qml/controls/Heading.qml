import QtQuick
import QtQuick.Layouts
import "../theme"

Label {
    Layout.fillWidth: true
    strong: true
    font.pixelSize: Theme.textHeading
    Accessible.role: Accessible.Heading
}
