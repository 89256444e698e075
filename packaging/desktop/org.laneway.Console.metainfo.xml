<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>org.laneway.Console</id>
  <name>Laneway</name>
  <summary>Run a local message broker, and look after remote ones</summary>
  <metadata_license>CC0-1.0</metadata_license>
  <project_license>GPL-3.0-or-later</project_license>
  <description>
    <p>
      Laneway is a message broker that keeps its queues in PostgreSQL. Its desktop console runs a
      broker for development, and connects to brokers elsewhere.
    </p>
    <ul>
      <li>See which consumer groups are behind or stuck, and why</li>
      <li>Search messages, and watch them arrive</li>
      <li>Redrive dead letters, seek and pause, each with a preview</li>
    </ul>
  </description>
  <launchable type="desktop-id">laneway.desktop</launchable>
  <provides>
    <binary>laneway</binary>
  </provides>
  <content_rating type="oars-1.1"/>
</component>
