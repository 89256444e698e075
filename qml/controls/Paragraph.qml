import QtQuick
import QtQuick.Layouts

// Text that wraps to its layout's width, and takes no room while it is empty.
Label {
    Layout.fillWidth: true
    Layout.preferredWidth: 0
    visible: text !== ""
    wraps: true
}
