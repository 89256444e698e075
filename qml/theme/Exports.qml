pragma Singleton
import QtQuick
import Laneway

// The export under way. It outlives the page that began it.
Transfer {
    id: root

    property string fileName

    function save(query: var, file: url) {
        fileName = decodeURIComponent(String(file).split("/").pop())
        download("export", query, file)
    }

    onChanged: if (error) Navigator.announce(qsTr("The export failed. %1").arg(error))
    onFinished: Navigator.announce(qsTr("Exported %1 to %2").arg(Format.bytes(bytes)).arg(fileName))
}
