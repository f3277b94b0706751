Watoto wa kijiji huenda shuleni kila asubuhi.
Daraja la zamani lilikuwa karibu na soko.
Mwalimu aliandika barua kwenda mjini.
Wavuvi walileta mawe kwa mashua zao.
Bibi yangu aliwapa wafanyakazi nyanya kutoka bustani yake.
Mhandisi alirudi mjini pamoja na familia yake.
Je, maji yatapanda tena mwaka huu?
Sasa watoto huvuka daraja jipya kila siku.
