Kijiji chetu kiko kando ya mto mpana.
Kila asubuhi wavuvi huenda mtoni na mashua zao.
Bibi yangu ana bustani ndogo nyuma ya nyumba.
Analima nyanya, vitunguu na maharagwe katika bustani.
Shule iko upande mwingine wa mto.
Mwaka jana mvua ilinyesha kwa siku kumi na mbili.
Maji yalipanda na kuvunja daraja la zamani.
Kwa miezi mitatu watoto hawakuweza kwenda shuleni.
Watu wa kijiji walikutana chini ya mti mkubwa.
Mwalimu alisema kwamba lazima tujenge daraja jipya.
Nani atalipia mbao na mawe?
Kila familia ilitoa pesa kidogo.
Mhandisi alikuja kutoka mjini kwa treni.
Alipima mto na kuchora ramani.
Daraja jipya lina urefu wa mita 85.
Kazi ilianza Jumatatu asubuhi yenye baridi.
Baba yangu alikata miti msituni.
Mama yangu aliwapikia wafanyakazi wali na samaki.
Watoto walibeba maji na mkate.
Jioni tuliimba nyimbo kuzunguka moto.
Usiku mmoja upepo mkali ulikuja kutoka milimani.
Hakuna mtu aliyelala usiku ule.
Asubuhi tuliona kwamba daraja bado limesimama.
Baada ya miezi sita kazi ilikamilika.
Bibi yangu alikuwa wa kwanza kuvuka daraja.
Alitembea polepole na kunishika mkono.
Sasa wakulima huuza mboga zao sokoni.
Daktari huja kijijini mara mbili kwa wiki.
Kaka yangu anataka kuwa mhandisi.
Anasoma vitabu kuhusu madaraja kila usiku.
Ninataka kujifunza lugha nyingi na kuandika hadithi.
Hii ndiyo hadithi ya kwanza niliyoandika.
