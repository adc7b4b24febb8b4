<?xml version="1.0" encoding="UTF-8"?>
<knowledge_base>
<entity wiki_title="Marit_Ellingham_(rower)" type="PER" id="E0000001" name="Marit Ellingham (rower)">
<facts class="Infobox Sportsperson">
<fact name="birthplace"><link entity_id="E0000003">Wexcombe Ferry</link>, <link>Saltshire</link></fact>
<fact name="sport">Rowing</fact>
</facts>
<wiki_text><![CDATA[Marit Ellingham (rower)

Marit Ellingham is a rower who won the single sculls at three regattas. She trains on the
river with her coach at the boat club.
]]></wiki_text>
</entity>
<entity wiki_title="Marit_Ellingham_(chemist)" type="PER" id="E0000002" name="Marit Ellingham (chemist)">
<facts class="Infobox Scientist">
<fact name="field">Polymer chemistry</fact>
</facts>
<wiki_text><![CDATA[Marit Ellingham (chemist)

Marit Ellingham is a chemist and professor whose laboratory studies polymers and
catalysts for recycling plastic.
]]></wiki_text>
</entity>
<entity wiki_title="Wexcombe_Ferry" type="GPE" id="E0000003" name="Wexcombe Ferry">
<facts class="Infobox Settlement">
<fact name="county">Saltshire</fact>
</facts>
<wiki_text><![CDATA[Wexcombe Ferry

Wexcombe Ferry is a town on an estuary in Saltshire. It holds a regatta each summer.
]]></wiki_text>
</entity>
<entity wiki_title="Oakes_&amp;_Brill" type="ORG" id="E0000004" name="Oakes &amp; Brill">
<facts class="Infobox Company">
<fact name="industry">Packaging</fact>
</facts>
<wiki_text><![CDATA[Oakes & Brill

Oakes & Brill is a company that makes bottles and other plastic packaging.
]]></wiki_text>
</entity>
</knowledge_base>
