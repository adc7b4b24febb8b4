<?xml version="1.0" encoding="UTF-8"?>
<kbpentlink>
  <query id="EL000001">
    <name>Marit Ellingham</name>
    <docid>XYZ_ENG_20080101.0001.LDC2009T13</docid>
  </query>
  <query id="EL000002">
    <name>Wexcombe Ferry</name>
    <docid>XYZ_ENG_20080101.0001.LDC2009T13</docid>
  </query>
  <query id="EL000003">
    <name>Petra Quayle</name>
    <docid>XYZ_ENG_20080101.0001.LDC2009T13</docid>
  </query>
  <query id="EL000004">
    <name>Marit Ellingham</name>
    <docid>eng-WL-11-100001-1000001</docid>
  </query>
  <query id="EL000005">
    <name>Oakes &amp; Brill</name>
    <docid>eng-WL-11-100001-1000001</docid>
  </query>
  <query id="EL000006">
    <name>Petra Quayle</name>
    <docid>eng-WL-11-100001-1000001</docid>
  </query>
</kbpentlink>
